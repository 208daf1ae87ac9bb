#include "kernels/add/family.hpp"

#include <fmt/core.h>

#include "kernels/add/cpu/add_cpu.hpp"
#include "kernels/add/enqueue.hpp"
#include "kernels/built_in_family.hpp"

namespace gtune {
const SourceTree& add_sources();
}

namespace gtune::add {

constexpr auto names_of(Variant /*tag*/) { return names("plain", "vectors"); }

namespace {

const ParameterTable<Tuning>& parameters() {
  static const ParameterTable<Tuning> kTable{
      "add",
      {{&Tuning::block, {"block", "threads in a block", {128, 256, 512, 1024}, kWarpSize, 1024}},
       {&Tuning::loads, {"loads", "vectors for each thread", {1, 2, 4}, 1, 4, kCompiledIn}}}};
  return kTable;
}

const ParameterTable<CpuConfig>& cpu_parameters() {
  static const ParameterTable<CpuConfig> kTable{
      "add",
      {{&CpuConfig::past_cache,
        {"past_cache", "1 writes straight to memory, which saves reading the output first", {0, 1}, 0, 1}}}};
  return kTable;
}

Space gpu_space(const Workload& /*workload*/, const DeviceInfo& /*gpu*/) {
  const Parameter block = parameters().get(&Tuning::block);
  return {{"plain", "one pixel for each thread", {block}},
          {"vectors",
           "16 bytes in each access, and several accesses for each thread",
           {block, parameters().get(&Tuning::loads)}}};
}

Space cpu_space(const Workload& workload, const DeviceInfo& cpu) {
  return cpu_space_with("threaded and vectorised", workload, cpu,
                        {cpu_parameters().get(&CpuConfig::past_cache)});
}

Task task_of(const Workload& workload) {
  const ElementType type = workload.precision;
  const Shape shape = workload.size.shape();
  const std::int64_t pixels = workload.size.elements();
  // Adding in f64 and rounding again is exact, because f64 has more than twice the digits of f32.
  const auto reference = [type, pixels](const runtime::Buffers& data, std::int64_t items) {
#pragma omp parallel for
    for (std::int64_t i = 0; i < pixels * items; ++i)
      set_element(data.outputs[0], type, i,
                  element_at(data.inputs[0], type, i) + element_at(data.inputs[1], type, i));
  };
  return {.signature = {{{"a", type, shape}, {"b", type, shape}}, {{"c", type, shape}}},
          .operations = pixels,
          .reference = reference,
          .reference_is_exact = type == ElementType::kU8};  // Saturation is part of the answer in u8.
}

runtime::Job gpu_job_of(const Workload& workload, const Config& config) {
  return job_of({workload.precision, workload.size.elements()}, parameters().tuning_of(config));
}

CpuJob cpu_job_of(const Workload& workload, const Config& config) {
  return [workload, tuning = cpu_parameters().tuning_of(config)](const runtime::Buffers& data,
                                                                 std::int64_t items) {
    add_on_cpu(workload.precision, tuning, data.inputs[0], data.inputs[1], data.outputs[0],
               static_cast<std::size_t>(workload.size.elements() * items));
  };
}

std::string tuned_row(const Workload& workload, const Config& config) {
  return fmt::format("ElementType{{{}}}, {}", static_cast<int>(workload.precision),
                     parameters().initializer_of(parameters().tuning_of(config)));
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

}  // namespace

const Family& family() {
  static const BuiltInFamily kAdd{
      describe(),
      task_of,
      {gpu_space,
       {{"variant", "plain"}, {"block", 256}},
       [](const Workload&) { return parameters().values_of({}); },
       gpu_job_of},
      {cpu_space, cpu_parameters().values_of({}),
       [](const Workload&) { return cpu_parameters().values_of({}); }, cpu_job_of}};
  return kAdd;
}

}  // namespace gtune::add
