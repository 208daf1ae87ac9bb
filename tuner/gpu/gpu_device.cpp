#include "tuner/gpu/gpu_device.hpp"

#include "common/errors.hpp"
#include "profiler/capture/counter_rights.hpp"
#include "profiler/capture/counters/profiler_api.hpp"
#include "tuner/gpu/discovery.hpp"
#include "tuner/gpu/open_gpu.hpp"

namespace gtune {
namespace {

/// Creates the context only when there is work: a sweep that reuses every trial never needs one.
class GpuDevice final : public Device {
 public:
  GpuDevice(Families families, int ordinal, Purpose purpose)
      : families_{std::move(families)}, ordinal_{ordinal}, purpose_{purpose} {}

  void wake() override try {
    load_libraries();
  } catch (const std::runtime_error&) {  // The first call gets the same error, and can report it.
  }
  DeviceInfo describe() override {
    if (!description_) description_ = describe_gpu(ordinal_);
    return *description_;
  }
  Peaks measure_peaks(const Code& probes) override { return open().measure_peaks(probes); }
  void prepare(const Setup& setup, std::span<const std::byte> input) override {
    open().prepare(families_, setup, input);
  }
  std::vector<Measurement> measure(const Request& request) override { return open().measure(request); }
  CheckResult check(const CheckRequest& request) override { return open().verifier().check(request); }
  std::vector<Footprint> footprints(bool with_fixed_integers) override {
    return open().verifier().footprints(with_fixed_integers);
  }
  void use_heartbeat(const Heartbeat& heartbeat) override { heartbeat_ = heartbeat; }
  Trace trace(const Request& request) override {
    return open().trace(tracer_.value(), request.candidates.at(0));
  }
  Instruments instruments() override {
    const GpuMonitor monitor{describe().uuid};
    return {counters_allowed().value_or(true) ? "" : why_no_counters(CUPTI_ERROR_INSUFFICIENT_PRIVILEGES, ""),
            monitor.energy_j().has_value(), monitor.free_bytes()};
  }
  CounterReport count(const Request& request) override { return open().count(request.candidates.at(0)); }
  std::optional<double> energy_j(const Request& request) override { return open().energy_j(request); }
  void load(const Workload& workload, const Candidate& candidate, const Constants& constants) override {
    open().load(candidate.launches ? job_of(*candidate.launches)
                                   : find_family(families_, workload.family).job(workload, candidate.config),
                workload.batch, candidate, constants);
  }
  Bytes apply(std::span<const std::byte> inputs) override { return open().apply(inputs); }

 private:
  DeviceInfo load_libraries() {
    DeviceInfo gpu = describe();
    if (purpose_ == Purpose::kTracing && !tracer_) tracer_.emplace();
    return gpu;
  }

  OpenGpu& open() {
    if (gpu_) return *gpu_;
    const DeviceInfo gpu = load_libraries();
    if (const cudaError_t status = cudaSetDevice(ordinal_); status != cudaSuccess) {
      throw NoDeviceError{gpu.name + " cannot be used: " + cudaGetErrorString(status) +
                          "; nvidia-smi shows who holds it"};
    }
    return gpu_.emplace(gpu, purpose_, heartbeat_);
  }

  Families families_;
  int ordinal_;
  Purpose purpose_;
  Heartbeat heartbeat_ = [](Running /*code*/) {};
  std::optional<DeviceInfo> description_;
  std::optional<Tracer> tracer_;
  std::optional<OpenGpu> gpu_;
};

}  // namespace

std::unique_ptr<Device> make_gpu_device(Families families, int ordinal, Purpose purpose) {
  return std::make_unique<GpuDevice>(std::move(families), ordinal, purpose);
}

}  // namespace gtune
