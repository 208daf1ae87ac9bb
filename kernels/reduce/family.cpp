#include "kernels/reduce/family.hpp"

#include <fmt/core.h>

#include "common/errors.hpp"
#include "kernels/reduce/cpu/reduce_cpu.hpp"
#include "kernels/reduce/enqueue.hpp"
#include "kernels/reduce/space.hpp"

namespace gtune {
const SourceTree& reduce_sources();
}

namespace gtune::reduce {
namespace {

std::string tuned_row(const Workload& workload, const Config& config) {
  const Problem problem = problem_of(workload);
  return fmt::format("{{ElementType{{{}}}, Op{{{}}}, {}}}, Determinism::{}, {}",
                     static_cast<int>(problem.pixel), static_cast<int>(problem.op), problem.length,
                     is_deterministic(workload) ? "kOn" : "kOff",
                     parameters().initializer_of(parameters().tuning_of(config)));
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
                        {{"out", result_type(workload), {1}}}},
          .operations = problem.length - 1,
          .reference =
              [workload](const runtime::Buffers& buffers, std::int64_t items) {
                reference(workload, buffers.inputs[0], buffers.outputs[0], items);
              },
          .reference_is_exact = true,
          .gain = problem.op == Op::kSum ? static_cast<double>(problem.length) : 1,
          .tolerance = tolerance_of(workload),
          .patterns = patterns_for(problem.op)};
}

runtime::Job gpu_job_of(const Workload& workload, const Config& config) {
  return job_of(problem_of(workload), parameters().tuning_of(config));
}

CpuJob cpu_job_of(const Workload& workload, const Config& config) {
  const CpuConfig tuning{static_cast<int>(integer_or(config, "threads", 1))};
  return [problem = problem_of(workload), tuning](const runtime::Buffers& buffers, std::int64_t items) {
    reduce_on_cpu(problem, tuning, buffers.inputs[0], buffers.outputs[0], items);
  };
}

Values gpu_defaults(const Workload& workload) {
  return parameters().values_of(default_tuning(problem_of(workload)));
}

Description describe() {
  return {
      .name = "reduce",
      .summary = "the sum, minimum or maximum of each image",
      .settings = op_settings(),
      .kernel_flows = {{"gtune::reduce::totals", "the pieces' totals", "one number for each image"},
                       {"gtune::reduce::groups", "the images", "one number for each image"},
                       {"gtune::reduce::", "the images, or the previous launch's totals",
                        "each block's total, and last one number for each image"}},
      .sources = &reduce_sources(),
      .gpu_files = {"kernels/reduce/enqueue.hpp"},
      .cpu_files = {"kernels/reduce/cpu/reduce_cpu.cpp"},
      .launcher = Launcher{"kernels/reduce/plan.hpp",
                           "gtune::reduce::Plan<float, gtune::reduce::Op::kSum> plan(width, height, batch);\n"
                           "cudaError_t a = plan.run(device_in, device_sums, stream);\n"
                           "cudaError_t b = plan.run_host(in, sums, frames);",
                           tuned_row, default_jobs},
      .interface = &interface()};
}

class Reduce final : public BuiltInFamily {
 public:
  Reduce()
      : BuiltInFamily{describe(),
                      task_of,
                      {gpu_space, {{"variant", "tree"}, {"block", 256}}, gpu_defaults, gpu_job_of},
                      {.space = cpu_space, .job = cpu_job_of}} {}

  [[nodiscard]] Suitability suitability(const Workload& workload, const Config& config) const override {
    if (is_cpu_config(config)) return Suitability::kPromising;
    const Problem problem = problem_of(workload);
    const Tuning tuning = parameters().tuning_of(config);
    return suitability_of(is_in_proportion(problem, tuning, workload.batch) &&
                          (!is_deterministic(workload) || is_reproducible(problem, tuning)));
  }
};

}  // namespace

const Family& family() {
  static const Reduce reduce;
  return reduce;
}

}  // namespace gtune::reduce
