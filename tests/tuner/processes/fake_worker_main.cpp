// gtune-fake-worker: a device on which each variant does what its name says.
#include <unistd.h>

#include <csignal>

#include "common/child.hpp"
#include "common/errors.hpp"
#include "profiler/capture/tracer.hpp"
#include "tuner/worker/worker_process.hpp"

namespace gtune {
namespace {

void act(const Candidate& candidate) {
  const std::string variant = to_text(candidate.config.at("variant"));
  if (variant == "die") std::raise(SIGKILL);
  if (variant == "exit") _exit(7);
  if (variant == "hang") pause();
  if (variant == "fault") throw std::runtime_error{"an illegal address"};
  if (variant == "no_memory") throw std::bad_alloc{};
  if (variant == "bad_input") throw InputError{"there is no such family"};
  if (variant == "no_cupti") throw TracingUnavailable{"CUPTI was not found"};
}

class FakeWorker final : public Device {
 public:
  explicit FakeWorker(bool has_gpu) : has_gpu_{has_gpu} {}

  DeviceInfo describe() override {
    if (!has_gpu_) throw NoDeviceError{"there is no GPU"};
    return {.uuid = std::to_string(getpid())};
  }

  Peaks measure_peaks(const Code& probes) override { return {{probes.at(0).image, 1}}; }

  void prepare(const Setup& setup, std::span<const std::byte> input) override {
    set_up_ += to_text(setup.workload) + " with " + std::to_string(input.size()) + " bytes";
  }

  /// The reason of a result tells all the set-up that this process has had.
  std::vector<Measurement> measure(const Request& request) override {
    for (const Candidate& candidate : request.candidates) act(candidate);
    return {request.candidates.size(), Measurement{Status::kOk, set_up_}};
  }

  Trace trace(const Request& request) override {
    act(request.candidates.at(0));
    return trace_of_call(12.5, {});
  }

  CounterReport count(const Request& request) override {
    act(request.candidates.at(0));
    return {{{"kernel", {}, {{"cycles", 7}}}}};
  }

  std::optional<double> energy_j(const Request& request) override {
    act(request.candidates.at(0));
    return 0.25;
  }

  void load(const Workload& /*workload*/, const Candidate& /*candidate*/,
            const Constants& /*constants*/) override {}
  Bytes apply(std::span<const std::byte> input) override { return {input.rbegin(), input.rend()}; }

 private:
  bool has_gpu_;
  std::string set_up_;
};

}  // namespace
}  // namespace gtune

int main(int argc, char** argv) {
  gtune::FakeWorker device{argc < 2 || std::string_view{argv[1]} != "no-GPU"};
  gtune::serve(device, *gtune::channel_to_parent());
}
