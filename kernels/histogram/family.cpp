#include "kernels/histogram/family.hpp"

#include <fmt/core.h>

#include <bit>

#include "kernels/built_in_family.hpp"
#include "kernels/histogram/cpu/histogram_cpu.hpp"
#include "kernels/histogram/enqueue.hpp"
#include "kernels/histogram/synthetic.hpp"

namespace gtune::histogram {

constexpr auto names_of(Content /*tag*/) { return names("noise", "flat", "photo"); }
constexpr auto names_of(Variant /*tag*/) {
  return names("global_atomics", "block_table", "warp_tables", "lane_tables");
}

namespace {

const ParameterTable<Tuning>& parameters() {
  static const ParameterTable<Tuning> kTable{
      "histogram",
      {{&Tuning::threads, {"threads", "threads in a block", {256, 512, 1024}, kWarpSize, 1024}},
       {&Tuning::blocks_per_sm,
        {"blocks_per_sm", "blocks for each multiprocessor, if there is work for them", {1, 2, 4}, 1, 64}},
       {&Tuning::copies, {"copies", "tables in a block", {}, 2, kWarpSize, kCompiledIn}},
       {&Tuning::vector, {"vector", "pixels in one load", {16}, 4, 16, kCompiledIn}},
       {&Tuning::loads,
        {"loads", "loads in flight for each thread, and the fewest that it gets", {1, 2}, 1, 8, kCompiledIn}},
       {&Tuning::one_launch,
        {"one_launch",
         "1 finishes through counters that stay zero; 0 clears the output first",
         {0, 1},
         0,
         1}},
       {&Tuning::counter_run,
        {"counter_run", "counters that lie side by side", {Tuning{}.counter_run}, 1, kBins}}}};
  return kTable;
}

const ParameterTable<CpuConfig>& cpu_parameters() {
  static const ParameterTable<CpuConfig> kTable{
      "histogram", {{&CpuConfig::tables, {"tables", "tables for each thread", {1, 4, 8}, 1, 8}}}};
  return kTable;
}

Constraint power_of_two(const Parameter& parameter) {
  return {parameter.name + " is a power of two", [key = parameter.name](const Config& config) {
            return std::has_single_bit(static_cast<unsigned>(integer_or(config, key, 1)));
          }};
}

VariantSpace with_tables(Variant variant, const char* summary, Integers copies) {
  VariantSpace space{
      std::string{name(variant)},
      summary,
      {parameters().get(&Tuning::threads), parameters().get(&Tuning::blocks_per_sm),
       parameters().get(&Tuning::vector), parameters().get(&Tuning::loads),
       parameters().get(&Tuning::one_launch), parameters().get(&Tuning::counter_run)},
      {power_of_two(parameters().get(&Tuning::vector)), power_of_two(parameters().get(&Tuning::counter_run)),
       parameters().require("the block is whole warps",
                            [](const Tuning& t) { return t.threads % kWarpSize == 0; }),
       parameters().prefer("a multiprocessor gets 512 to 2048 threads",
                           {&Tuning::threads, &Tuning::blocks_per_sm},
                           [](const Tuning& t) {
                             return t.threads * t.blocks_per_sm >= 512 && t.threads * t.blocks_per_sm <= 2048;
                           }),
       parameters().prefer("only the largest blocks try clearing first", {&Tuning::one_launch},
                           [](const Tuning& t) { return t.one_launch != 0 || t.threads == 1024; })}};
  if (copies.empty()) return space;
  space.parameters.push_back(parameters().get(&Tuning::copies, std::move(copies)));
  space.constraints.push_back(power_of_two(parameters().get(&Tuning::copies)));
  return space;
}

Space gpu_space(const Workload& /*workload*/, const DeviceInfo& /*gpu*/) {
  return {{std::string{name(Variant::kGlobalAtomics)},
           "a thread for each pixel adds to the output",
           {parameters().get(&Tuning::threads, {256})},
           {}},
          with_tables(Variant::kBlockTable, "one table for each block, in shared memory", {}),
          with_tables(Variant::kWarpTables, "a block's warps spread over several tables", {4}),
          with_tables(Variant::kLaneTables, "a warp's lanes spread over tables that lie in different banks",
                      {32})};
}

Space cpu_space(const Workload& workload, const DeviceInfo& cpu) {
  const Parameter tables = cpu_parameters().get(&CpuConfig::tables);
  return cpu_space_with("threads that each count in several tables", workload, cpu, {tables},
                        {power_of_two(tables)});
}

Content content_of(const Workload& workload) { return setting_or(workload, "data", Content::kPhoto); }

Problem problem_of(const Workload& workload) { return {workload.size.elements()}; }

std::string key_of(const Workload& workload) {
  return fmt::format("Content{{{}}}", static_cast<int>(content_of(workload)));
}

std::vector<runtime::Job> default_jobs(ElementType /*precision*/) {
  std::vector<runtime::Job> jobs;
  for (std::int64_t pixels = 1; pixels <= kMaxPixels; pixels *= 2)
    jobs.push_back(job_of({pixels}, default_tuning({pixels})));
  return jobs;
}

void count_exactly(std::int64_t pixels, const runtime::Buffers& buffers, std::int64_t items) {
  const auto* in = reinterpret_cast<const std::uint8_t*>(buffers.inputs[0]);
  auto* counts = reinterpret_cast<std::uint32_t*>(buffers.outputs[0]);
#pragma omp parallel for
  for (std::int64_t i = 0; i < items; ++i) reference(in + i * pixels, pixels, counts + i * kBins);
}

std::vector<Pattern> patterns_for(const Workload& workload) {
  std::vector<Pattern> all;
  for (const Content content : every<Content>()) {
    if (content != content_of(workload)) all.push_back(pattern_of(content, workload));
  }
  all.push_back(pattern_of(content_of(workload), workload));
  return all;
}

Task task_of(const Workload& workload) {
  require_countable(workload);
  const std::int64_t pixels = workload.size.elements();
  return {.signature = {{{"in", ElementType::kU8, workload.size.shape()}},
                        {{"counts", ElementType::kU32, {kBins}}}},
          .operations = pixels,
          .reference = std::bind_front(count_exactly, pixels),
          .reference_is_exact = true,
          .patterns = patterns_for(workload)};
}

Description describe() {
  return {
      .name = "histogram",
      .summary = "how many pixels have each of the 256 values",
      .precisions = {ElementType::kU8},
      .settings = {{.name = "data",
                    .summary = "the synthetic images that are timed; results are checked on all three kinds",
                    .default_value = "photo",
                    .choices = {"noise", "flat", "photo"},
                    .swept = {"noise", "flat", "photo"}}},
      .kernel_flows = {{"gtune::histogram::", "the image", "its 256 counts"}},
      .sources = &histogram_sources(),
      .gpu_files = {"kernels/histogram/synthetic.hpp"},
      .cpu_files = {"kernels/histogram/synthetic.hpp"}};
}

constexpr const char* kMatlabHelp =
    R"(counts = histogram_mex(image) is accumarray(double(image(:)) + 1, 1, [256 1]),
as imhist(image) is. The counts are double, with one column for each page.

IMAGE is uint8, or a handle from gtune_mex. Each page is an image.)";

constexpr const char* kMatlabHooks =
    "gateway.finish = [](mxArray* counts, const Arguments&) { return cast_to(mxDOUBLE_CLASS, counts); };";

constexpr const char* kMatlabCheck = R"m(disp('uint8 levels are counted exactly, and the counts are double.');
bytes = uint8(255 * rand(rows, columns) .^ 2);
results = gtune_compare('uint8', @() histogram_mex(bytes), ...
                        @() accumarray(double(bytes(:)) + 1, 1, [256 1]), 0);)m";

Interface interface() {
  return {
      .summary = "How often each gray level occurs in an 8-bit image.",
      .buffers = {{"image"},
                  {"counts", BufferRole::kOut, "ElementType::kU32", "{histogram::kBins}",
                   "256 unsigned 32-bit integers for each image."}},
      .checks =
          R"(require(pixels_in(images) <= histogram::kMaxPixels, "an image has fewer than 2^32 pixels");)",
      .problem = "pixels_in(images)",
      .gpu = "return shared(histogram::Plan{images.width, images.height, images.batch});",
      .matlab = {.help = kMatlabHelp, .hooks = kMatlabHooks, .check = kMatlabCheck},
      .gives_numbers = true};
}

}  // namespace

Pattern pattern_of(Content content, const Workload& workload) {
  const auto make = [content, width = workload.size.width(), height = workload.size.height()](
                        const BufferSpec& spec, std::int64_t items, std::uint64_t seed) {
    Bytes images(spec.bytes() * items);
    auto* pixels = reinterpret_cast<unsigned char*>(images.data());
#pragma omp parallel for
    for (std::int64_t row = 0; row < items * height; ++row) {
      const SyntheticImage image{content, width, height, seed * 1'000'003 + row / height};
      image.fill_row(row % height, pixels + row * width);
    }
    return images;
  };
  return {content == Content::kPhoto ? "synthetic photo" : std::string{name(content)}, make};
}

void require_countable(const Workload& workload) {
  if (workload.size.elements() <= kMaxPixels) return;
  throw InputError{
      fmt::format("{}x{} is too large for {}: counts have 32 bits, so an image has under 2^32 pixels",
                  workload.size.width(), workload.size.height(), workload.family)};
}

const Family& family() {
  static const BuiltInFamily<Problem, Tuning, CpuConfig> kHistogram{{
      .description = describe(),
      .interface = interface(),
      .problem_of = problem_of,
      .task_of = task_of,
      .gpu = {parameters(), gpu_space, {{"variant", "global_atomics"}, {"threads", Tuning{}.threads}}},
      .cpu = {cpu_parameters(), cpu_space, {{"tables", 1}}},
      .plan = {"gtune::histogram::Plan plan(width, height, batch);", key_of, default_jobs},
  }};
  return kHistogram;
}

}  // namespace gtune::histogram
