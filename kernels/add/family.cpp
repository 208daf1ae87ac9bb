#include "kernels/add/family.hpp"

#include <fmt/format.h>

#include "kernels/add/cpu/add_cpu.hpp"
#include "kernels/add/cpu/reference.hpp"
#include "kernels/add/space.hpp"

namespace gtune {

const SourceTree& add_sources();

namespace add {
namespace {

Problem problem_of(const Workload& workload) { return {workload.precision, workload.size.elements()}; }

std::string tuned_row(const Workload& workload, const Config& config) {
  const Tuning tuning = tuning_of(config);
  return fmt::format("ElementType{{{}}}, {{Variant{{{}}}, {}, {}}}", static_cast<int>(workload.precision),
                     static_cast<int>(tuning.variant), tuning.block, tuning.loads);
}

std::vector<runtime::Job> default_jobs(ElementType precision) { return {job_of({precision, 1}, {})}; }

Description describe() {
  return {.name = "add",
          .summary = "c = a + b, saturating in u8",
          .kernel_flows = {{"gtune::add::", "a and b", "c"}},
          .sources = &add_sources(),
          .gpu_files = {"kernels/add/enqueue.hpp"},
          .cpu_files = {"kernels/add/cpu/add_cpu.cpp"},
          .launcher = Launcher{"kernels/add/plan.hpp",
                               "gtune::add::Plan<float> plan(width, height, batch);\n"
                               "cudaError_t on_gpu = plan.run(device_a, device_b, device_c, stream);\n"
                               "cudaError_t on_host = plan.run_host(a, b, c, frames);",
                               tuned_row, default_jobs},
          .interface = &interface()};
}

class Add final : public Family {
 public:
  Add() : Family{describe()} {}

  [[nodiscard]] Task task(const Workload& workload) const override {
    const ElementType type = workload.precision;
    const Shape shape = workload.size.shape();
    const std::int64_t pixels = workload.size.elements();
    return {.signature = {{{"a", type, shape}, {"b", type, shape}}, {{"c", type, shape}}},
            .operations = pixels,
            .reference =
                [type, pixels](const runtime::Buffers& buffers, std::int64_t items) {
                  reference(type, buffers.inputs[0], buffers.inputs[1], buffers.outputs[0],
                            static_cast<std::size_t>(pixels * items));
                },
            // Saturating is part of u8's answer, and no error.
            .reference_is_exact = type == ElementType::kU8};
  }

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
};

}  // namespace

const Family& family() {
  static const Add add;
  return add;
}

}  // namespace add
}  // namespace gtune
