#include "kernels/add/family.hpp"

#include <fmt/format.h>

#include "kernels/add/cpu/add_cpu.hpp"
#include "kernels/add/cpu/reference.hpp"
#include "kernels/add/space.hpp"

namespace gtune {

const SourceTree& add_sources();

namespace add {
namespace {

Problem problem_of(const Workload& workload) {
  return {pixel_type(workload.precision), workload.width * workload.height};
}

std::string tuned_row(const Workload& workload, const Config& config) {
  const Tuning tuning = tuning_of(config);
  return fmt::format("runtime::PixelType{{{}}}, {{Variant{{{}}}, {}, {}}}",
                     static_cast<int>(workload.precision), static_cast<int>(tuning.variant), tuning.block,
                     tuning.loads);
}

std::vector<runtime::Job> default_jobs(Precision precision) {
  return {job_of({pixel_type(precision), 1}, {})};
}

class Add final : public Family {
 public:
  [[nodiscard]] std::string name() const override { return "add"; }
  [[nodiscard]] std::string summary() const override { return "c = a + b, saturating in u8"; }
  [[nodiscard]] std::vector<Precision> precisions() const override { return every<Precision>(); }

  [[nodiscard]] std::vector<KernelFlow> kernel_flows() const override {
    return {{"gtune::add::", "a and b", "c"}};
  }

  [[nodiscard]] Signature signature(const Workload& workload) const override {
    const std::int64_t pixels = problem_of(workload).pixels;
    return {{{"a", workload.precision, pixels}, {"b", workload.precision, pixels}},
            {{"c", workload.precision, pixels}}};
  }
  [[nodiscard]] std::int64_t operations(const Workload& workload) const override {
    return problem_of(workload).pixels;
  }

  void reference(const Workload& workload, const runtime::Buffers& buffers,
                 std::int64_t items) const override {
    add::reference(workload.precision, buffers.inputs[0], buffers.inputs[1], buffers.outputs[0],
                   static_cast<std::size_t>(problem_of(workload).pixels * items));
  }
  /// Saturating is part of u8's answer, and no error.
  [[nodiscard]] bool reference_is_exact(const Workload& workload) const override {
    return workload.precision == Precision::kU8;
  }
  [[nodiscard]] double tolerance(const Workload& /*workload*/) const override { return 0; }

  [[nodiscard]] Space space(const Workload& workload, const DeviceInfo& device) const override {
    return device.kind == DeviceKind::kGpu ? gpu_space() : cpu_space(workload, device);
  }

  [[nodiscard]] Config baseline(const DeviceInfo& device) const override {
    if (device.kind == DeviceKind::kCpu)
      return {{"variant", "cpu"}, {"threads", device.processors}, {"past_cache", 0}};
    return {{"variant", "plain"}, {"block", 256}};
  }

  [[nodiscard]] Config default_config(const Workload& /*workload*/, const DeviceInfo& device) const override {
    if (device.kind == DeviceKind::kCpu) return baseline(device);
    const Tuning tuning;
    return {{"variant", std::string{gtune::name(tuning.variant)}},
            {"block", tuning.block},
            {"loads", tuning.loads}};
  }

  [[nodiscard]] runtime::Job job(const Workload& workload, const Config& config) const override {
    return job_of(problem_of(workload), tuning_of(config));
  }

  [[nodiscard]] CpuJob cpu_job(const Workload& workload, const Config& config) const override {
    const CpuConfig tuning{static_cast<int>(integer_or(config, "threads", 1)),
                           integer_or(config, "past_cache", 0) != 0};
    return [problem = problem_of(workload), tuning](const runtime::Buffers& buffers, std::int64_t items) {
      add_on_cpu(problem.pixel, tuning, buffers.inputs[0], buffers.inputs[1], buffers.outputs[0],
                 static_cast<std::size_t>(problem.pixels * items));
    };
  }

  [[nodiscard]] const SourceTree& sources() const override { return add_sources(); }
  [[nodiscard]] std::vector<std::string> host_files(DeviceKind kind) const override {
    return {kind == DeviceKind::kGpu ? "kernels/add/enqueue.hpp" : "kernels/add/cpu/add_cpu.cpp"};
  }

  [[nodiscard]] std::optional<Launcher> launcher() const override {
    return Launcher{"kernels/add/plan.hpp",
                    "gtune::add::Plan<float> plan(width, height, batch);\n"
                    "cudaError_t on_gpu = plan.run(device_a, device_b, device_c, stream);\n"
                    "cudaError_t on_host = plan.run_host(a, b, c, frames);",
                    tuned_row, default_jobs};
  }
};

}  // namespace

const Family& family() {
  static const Add add;
  return add;
}

}  // namespace add
}  // namespace gtune
