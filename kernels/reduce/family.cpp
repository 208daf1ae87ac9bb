#include "kernels/reduce/family.hpp"

#include <fmt/format.h>

#include "common/errors.hpp"
#include "kernels/reduce/cpu/reduce_cpu.hpp"
#include "kernels/reduce/cpu/reference.hpp"
#include "kernels/reduce/enqueue.hpp"
#include "kernels/reduce/from_records.hpp"
#include "kernels/reduce/patterns.hpp"
#include "kernels/reduce/space.hpp"

namespace gtune {

const SourceTree& reduce_sources();

namespace reduce {
namespace {

std::string tuned_row(const Workload& workload, const Config& config) {
  const Problem problem = problem_of(workload);
  const Tuning t = tuning_of(config);
  return fmt::format(
      "{{runtime::PixelType{{{}}}, Op{{{}}}, {}}}, Determinism::{}, {{Variant{{{}}}, {}, {}, {}, {}, {}}}",
      static_cast<int>(problem.pixel), static_cast<int>(problem.op), problem.length,
      is_deterministic(workload) ? "kOn" : "kOff", static_cast<int>(t.variant), t.block, t.loads, t.steps,
      t.lanes, t.streaming);
}

/// Every size's default has the kernel of the smallest image or that of the largest.
std::vector<runtime::Job> default_jobs(Precision precision) {
  std::vector<runtime::Job> jobs;
  for (const Op op : every<Op>()) {
    for (const std::int64_t length : {std::int64_t{1}, kMaxLength}) {
      const Problem problem{pixel_type(precision), op, length};
      jobs.push_back(job_of(problem, default_tuning(problem)));
    }
  }
  return jobs;
}

class Reduce final : public Family {
 public:
  [[nodiscard]] std::string name() const override { return "reduce"; }
  [[nodiscard]] std::string summary() const override { return "the sum, minimum or maximum of each image"; }
  [[nodiscard]] std::vector<Precision> precisions() const override { return every<Precision>(); }

  [[nodiscard]] std::vector<Setting> settings() const override { return op_settings(); }

  void require_valid(const Workload& workload) const override {
    if (problem_of(workload).length <= kMaxLength) return;
    throw InputError{
        fmt::format("the size {}x{} is out of range; reduce takes at most 2^36 pixels in an image",
                    workload.width, workload.height)};
  }

  [[nodiscard]] std::vector<KernelFlow> kernel_flows() const override {
    return {{"gtune::reduce::totals", "the pieces' totals", "one number for each image"},
            {"gtune::reduce::groups", "the images", "one number for each image"},
            {"gtune::reduce::", "the images, or the previous launch's totals",
             "each block's total, and last one number for each image"}};
  }

  [[nodiscard]] Signature signature(const Workload& workload) const override {
    return {{{"in", workload.precision, problem_of(workload).length}}, {{"out", result_type(workload), 1}}};
  }
  [[nodiscard]] std::int64_t operations(const Workload& workload) const override {
    return problem_of(workload).length - 1;
  }

  void reference(const Workload& workload, const runtime::Buffers& buffers,
                 std::int64_t items) const override {
    reduce::reference(workload, buffers.inputs[0], buffers.outputs[0], items);
  }
  [[nodiscard]] bool reference_is_exact(const Workload& /*workload*/) const override { return true; }

  [[nodiscard]] double gain(const Workload& workload) const override {
    const Problem problem = problem_of(workload);
    return problem.op == Op::kSum ? static_cast<double>(problem.length) : 1;
  }

  /// Half a last place for each add in the longest chain: a thread's vectors, which grow in a huge image, and
  /// then the pieces' totals. Atomics add all of those in a row, but in f64.
  [[nodiscard]] double tolerance(const Workload& workload) const override {
    const Problem problem = problem_of(workload);
    if (!order_matters(problem)) return 0;
    const bool in_f64 = workload.precision == Precision::kF64;
    const std::int64_t adds = 2 * kMaxThreadVectors + problem.length / (1 << 20) + (in_f64 ? kMaxPieces : 0);
    return static_cast<double>(std::min(adds, problem.length)) * (in_f64 ? 0x1p-53 : 0x1p-24);
  }

  [[nodiscard]] std::vector<Pattern> patterns(const Workload& workload) const override {
    return patterns_for(problem_of(workload).op);
  }

  [[nodiscard]] Space space(const Workload& workload, const DeviceInfo& device) const override {
    return device.kind == DeviceKind::kGpu ? gpu_space(workload, device) : cpu_space(workload, device);
  }

  [[nodiscard]] Config baseline(const DeviceInfo& device) const override {
    if (device.kind == DeviceKind::kCpu) return {{"variant", "cpu"}, {"threads", device.processors}};
    return {{"variant", "tree"}, {"block", 256}};
  }

  [[nodiscard]] Config default_config(const Workload& workload, const DeviceInfo& device) const override {
    if (device.kind == DeviceKind::kCpu) return baseline(device);
    const Tuning t = default_tuning(problem_of(workload));
    return {{"variant", std::string{gtune::name(t.variant)}},
            {"block", t.block},
            {"loads", t.loads},
            {"streaming", t.streaming},
            t.variant == Variant::kGroups ? Config::value_type{"lanes", t.lanes}
                                          : Config::value_type{"steps", t.steps}};
  }

  [[nodiscard]] bool suits(const Workload& workload, const Config& config) const override {
    if (config.at("variant") == Value{"cpu"}) return true;
    const Problem problem = problem_of(workload);
    const Tuning tuning = tuning_of(config);
    return is_in_proportion(problem, tuning, workload.batch) &&
           (!is_deterministic(workload) || is_reproducible(problem, tuning));
  }

  [[nodiscard]] runtime::Job job(const Workload& workload, const Config& config) const override {
    return job_of(problem_of(workload), tuning_of(config));
  }

  [[nodiscard]] CpuJob cpu_job(const Workload& workload, const Config& config) const override {
    const CpuConfig tuning{static_cast<int>(integer_or(config, "threads", 1))};
    return [problem = problem_of(workload), tuning](const runtime::Buffers& buffers, std::int64_t items) {
      reduce_on_cpu(problem, tuning, buffers.inputs[0], buffers.outputs[0], items);
    };
  }

  [[nodiscard]] const SourceTree& sources() const override { return reduce_sources(); }
  [[nodiscard]] std::vector<std::string> host_files(DeviceKind kind) const override {
    return {kind == DeviceKind::kGpu ? "kernels/reduce/enqueue.hpp" : "kernels/reduce/cpu/reduce_cpu.cpp"};
  }

  [[nodiscard]] std::optional<Launcher> launcher() const override {
    return Launcher{"kernels/reduce/plan.hpp",
                    "gtune::reduce::Plan<float, gtune::reduce::Op::kSum> plan(width, height, batch);\n"
                    "cudaError_t a = plan.run(device_in, device_sums, stream);\n"
                    "cudaError_t b = plan.run_host(in, sums, frames);",
                    tuned_row, default_jobs};
  }
};

}  // namespace

const Family& family() {
  static const Reduce reduce;
  return reduce;
}

}  // namespace reduce
}  // namespace gtune
