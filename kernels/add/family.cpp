#include "kernels/add/cpu/add_cpu.hpp"
#include "kernels/built_in_family.hpp"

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

Problem problem_of(const Workload& workload) { return {workload.precision, workload.size.elements()}; }

std::string key_of(const Workload& workload) {
  return "ElementType{" + std::to_string(static_cast<int>(workload.precision)) + '}';
}

std::vector<runtime::Job> default_jobs(ElementType precision) { return {job_of({precision, 1}, {})}; }

constexpr const char* kMatlabHelp = R"(out = add_mex(a, b) is a + b. uint8 saturates at 255.

A and B are uint8, single or double, and of one class and size. If either
is a handle from gtune_mex, so is OUT.)";

constexpr const char* kMatlabCheck = R"m(disp('uint8 saturates at 255, as its + does.');
results = [];
for type = {'uint8', 'single', 'double'}
  a = cast(255 * rand(rows, columns), type{1});
  b = cast(255 * rand(rows, columns), type{1});
  results = [results; gtune_compare(type{1}, @() add_mex(a, b), @() a + b, 0)]; %#ok<AGROW>
end)m";

}  // namespace

const Family& family() {
  static const BuiltInFamily<Problem, Tuning, CpuConfig> kAdd{{
      .description = {.name = "add",
                      .summary = "c = a + b, saturating in u8",
                      .kernel_flows = {{"gtune::add::", "a and b", "c"}},
                      .sources = &add_sources()},
      .interface = {.summary = "The sum of two images. 8-bit pixels saturate at 255.",
                    .buffers = {{"a"}, {"b"}, {"out", BufferRole::kOut}},
                    .problem = "pixel_of(images), pixels_in(images)",
                    .gpu = "return shared(add::Plan<Pixel>{images.width, images.height, images.batch});",
                    .matlab = {.help = kMatlabHelp, .check = kMatlabCheck}},
      .problem_of = problem_of,
      .task_of = task_of,
      .gpu = {parameters(), gpu_space, {{"variant", "plain"}, {"block", 256}}},
      .cpu = {cpu_parameters(), cpu_space},
      .plan = {"gtune::add::Plan<float> plan(width, height, batch);", key_of, default_jobs},
  }};
  return kAdd;
}

}  // namespace gtune::add
