#include "kernels/reduce/family.hpp"

#include <fmt/core.h>

#include "kernels/reduce/cpu/reduce_cpu.hpp"
#include "kernels/reduce/enqueue.hpp"

namespace gtune::reduce {
namespace {

std::string key_of(const Workload& workload) {
  const Problem problem = problem_of(workload);
  return fmt::format("{{{{ElementType{{{}}}, Op{{{}}}, {}}}, Determinism::{}}}",
                     static_cast<int>(problem.pixel), static_cast<int>(problem.op), problem.length,
                     is_deterministic(workload) ? "kOn" : "kOff");
}

/// The default for any size uses the kernel of either the smallest or the largest image.
std::vector<runtime::Job> default_jobs(ElementType precision) {
  std::vector<runtime::Job> jobs;
  for (const Op op : every<Op>()) {
    for (const std::int64_t length : {std::int64_t{1}, kMaxLength}) {
      const Problem problem{precision, op, length};
      jobs.push_back(job_of(problem, default_tuning(problem)));
    }
  }
  return jobs;
}

/// Allows half a unit in the last place for each add in the longest chain. That chain is a thread's vectors,
/// whose number grows in a huge image, followed by the pieces' totals. Atomics add all the totals in
/// sequence, but in f64.
double tolerance_of(const Workload& workload) {
  const Problem problem = problem_of(workload);
  if (!order_matters(problem)) return 0;
  const bool in_f64 = workload.precision == ElementType::kF64;
  const std::int64_t adds = 2 * kMaxThreadVectors + problem.length / (1 << 20) + (in_f64 ? kMaxPieces : 0);
  return static_cast<double>(std::min(adds, problem.length)) * (in_f64 ? 0x1p-53 : 0x1p-24);
}

Task task_of(const Workload& workload) {
  const Problem problem = problem_of(workload);
  if (problem.length > kMaxLength) {
    throw InputError{fmt::format("the size {} is out of range; reduce takes at most 2^36 pixels in an image",
                                 to_text(workload.size))};
  }
  return {.signature = {{{"in", workload.precision, workload.size.shape()}},
                        {{"out", result_type(problem), {1}}}},
          .operations = problem.length - 1,
          .reference = reference_job(problem),
          .reference_is_exact = true,
          .gain = problem.op == Op::kSum ? static_cast<double>(problem.length) : 1,
          .tolerance = tolerance_of(workload),
          .patterns = patterns_for(problem.op)};
}

Description describe() {
  constexpr auto kOps = names_of(Op{});
  return {.name = "reduce",
          .summary = "the sum, minimum or maximum of each image",
          .settings = {{"op", "what is computed", "sum", {kOps.begin(), kOps.end()}},
                       {"deterministic",
                        "1 keeps only configurations whose bits are the same in every run",
                        0,
                        {},
                        0,
                        1}},
          .kernel_flows = {{"gtune::reduce::totals", "the pieces' totals", "one number for each image"},
                           {"gtune::reduce::groups", "the images", "one number for each image"},
                           {"gtune::reduce::", "the images, or the previous launch's totals",
                            "each block's total, and last one number for each image"}},
          .sources = &reduce_sources()};
}

constexpr const char* kMatlabHelp =
    R"(reduce_mex(image), or reduce_mex(image, 'sum'), is sum(sum(image, 1), 2) to
within rounding. It is single for a single image, and otherwise double.

reduce_mex(image, 'min') is min(min(image, [], 1), [], 2).
reduce_mex(image, 'max') is max(max(image, [], 1), [], 2).
Both have the image's class and skip NaN, unless a page holds nothing else.

reduce_mex(image, 'sum', 'deterministic') gives the same bits in every run.

IMAGE is uint8, single or double, or a handle from gtune_mex. Each page is an image.)";

/// MATLAB keeps the dimensions that it reduces, sums bytes in double, and skips NaN in min and max.
constexpr const char* kMatlabHooks =
    R"(gateway.reshape = [](Lengths& lengths) { lengths.insert(lengths.begin(), 2, 1); };
gateway.finish = [](mxArray* result, const Arguments& in) {
  if (class_of(result) == mxUINT64_CLASS) return cast_to(mxDOUBLE_CLASS, result);
  const std::string op = in.size() > 1 ? text_in(in[1]) : "";
  if (class_of(result) == mxUINT8_CLASS || (op != "min" && op != "max")) return result;
  return ask_gtune_mex(1, "omitnan", {result, in[0], in[1]})[0];
};)";

constexpr const char* kMatlabCheck = R"m(disp('uint8 is summed exactly, and the sum is double.');
image = rand(rows, columns);
singles = single(image);
bytes = uint8(255 * image);
results = [
  gtune_compare('uint8 sum', @() reduce_mex(bytes), @() sum(bytes(:)), 0)
  gtune_compare('single sum', @() reduce_mex(singles), @() single(sum(double(singles(:)))), 1e-5 * numel(image))
  gtune_compare('double sum', @() reduce_mex(image), @() sum(sum(image)), 1e-12 * numel(image))
  gtune_compare('single min', @() reduce_mex(singles, 'min'), @() min(singles(:)), 0)
  gtune_compare('uint8 max', @() reduce_mex(bytes, 'max'), @() max(bytes(:)), 0)];)m";

Interface interface() {
  return {
      .summary = "The sum, minimum or maximum of each image.",
      .buffers = {{"image"},
                  {"out", BufferRole::kOut,
                   "op != GTUNE_SUM ? pixel_of(images) : images.pixel == GTUNE_U8 ? ElementType::kU64 : "
                   "std::max(pixel_of(images), ElementType::kF32)",
                   "{}",
                   "One number for each image. A sum of 8-bit pixels is an unsigned 64-bit integer, and a "
                   "sum of halves is a "
                   "float. Other results have the pixel's type. Any NaN gives NaN."}},
      .arguments = {{.name = "op",
                     .c_type = "gtune_op",
                     .c_constants = {"GTUNE_SUM", "GTUNE_MIN", "GTUNE_MAX"}},
                    {.name = "deterministic", .is_flag = true}},
      .checks = R"(require(pixels_in(images) <= reduce::kMaxLength, "an image has at most 2^36 pixels");)",
      .problem_type = "std::pair<reduce::Problem, bool>",
      .problem = "{pixel_of(images), static_cast<reduce::Op>(op), pixels_in(images)}, deterministic != 0",
      .cpu = "return reduce::cpu_job_of(problem.first, {threads});",
      .gpu = R"(using reduce::Op;
const auto determinism = problem.second ? reduce::Determinism::kOn : reduce::Determinism::kOff;
if (problem.first.op == Op::kSum)
  return shared(reduce::Plan<Pixel, Op::kSum>{images.width, images.height, images.batch, determinism});
if (problem.first.op == Op::kMin)
  return shared(reduce::Plan<Pixel, Op::kMin>{images.width, images.height, images.batch, determinism});
return shared(reduce::Plan<Pixel, Op::kMax>{images.width, images.height, images.batch, determinism});)",
      .c = {.create_help = "If `deterministic` is not 0, a sum has the same bits in every run."},
      .matlab = {.help = kMatlabHelp, .hooks = kMatlabHooks, .check = kMatlabCheck},
      .gives_numbers = true};
}

class Reduce final : public BuiltInFamily<Problem, Tuning, CpuConfig> {
 public:
  using BuiltInFamily::BuiltInFamily;

  [[nodiscard]] Suitability suitability(const Workload& workload, const Config& config) const override {
    if (is_cpu_config(config)) return Suitability::kPromising;
    const Problem problem = problem_of(workload);
    const Tuning tuning = tuning_of(config);
    return suitability_of(is_in_proportion(problem, tuning, workload.batch) &&
                          (!is_deterministic(workload) || is_reproducible(problem, tuning)));
  }
};

}  // namespace

Problem problem_of(const Workload& workload) {
  return {workload.precision, setting_or(workload, "op", Op::kSum), workload.size.elements()};
}

const Family& family() {
  static const Reduce kReduce{{
      .description = describe(),
      .interface = interface(),
      .problem_of = problem_of,
      .task_of = task_of,
      .gpu = {parameters(), gpu_space, {{"variant", "tree"}, {"block", 256}}},
      .cpu = {{"reduce", {}}, cpu_space},
      .plan = {"gtune::reduce::Plan<float, gtune::reduce::Op::kSum> plan(width, height, batch);", key_of,
               default_jobs},
  }};
  return kReduce;
}

}  // namespace gtune::reduce
