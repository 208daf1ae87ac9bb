#include "kernels/smooth/family.hpp"

#include <fmt/format.h>

#include <memory>

#include "kernels/smooth/cpu/reference.hpp"
#include "kernels/smooth/cpu/smooth_cpu.hpp"
#include "kernels/smooth/from_records.hpp"
#include "kernels/smooth/patterns.hpp"
#include "kernels/smooth/settings.hpp"
#include "kernels/smooth/space.hpp"
#include "kernels/smooth/tile_fit.hpp"

namespace gtune {

const SourceTree& smooth_sources();

namespace smooth {
namespace {

std::string tuned_row(const Workload& workload, const Config& config) {
  const Problem problem = problem_of(workload);
  const Tuning t = tuning_of(config);
  return fmt::format("{{Arithmetic{{{}}}, {}, {}, {}}}, {{Variant{{{}}}, {}}}",
                     static_cast<int>(problem.arithmetic), problem.width, problem.height, problem.rounds,
                     static_cast<int>(t.variant),
                     fmt::join(std::array{t.block_x, t.block_y, t.columns, t.rows, t.vector, t.depth,
                                          t.regroup, t.ahead, t.strips_per_sm, t.prefetch},
                               ", "));
}

std::vector<runtime::Job> default_jobs(ElementType precision) {
  std::vector<runtime::Job> jobs;
  for (const char* arithmetic : {"rounded", "matlab"}) {
    const Problem problem =
        problem_of({"smooth", {16, 16}, precision, 1, {{"rounds", 1}, {"arithmetic", arithmetic}}});
    const Tuning usual = default_tuning(problem.arithmetic);
    jobs.push_back(job_of(problem, usual));
    for (const Tuning& spare : spare_tiles(problem.arithmetic))
      jobs.push_back(fitted_job(problem, spare, usual));
  }
  return jobs;
}

/// u8 and f16 round in one fixed way and are exact. The others may reorder, at a last place a round.
double tolerance_of(const Workload& workload) {
  const double last_places = 4.0 + problem_of(workload).rounds;
  if (workload.precision == ElementType::kF32) return last_places * 0x1p-23;
  return workload.precision == ElementType::kF64 ? last_places * 0x1p-52 : 0;
}

Description describe() {
  return {.name = "smooth",
          .summary = "rounds of (centre + left + right + up + down) / 5, wrapping at the edges",
          .settings = round_settings(),
          .kernel_flows = {{"gtune::smooth::", "the image, or the previous launch's result",
                            "the image after one or more rounds"}},
          .sources = &smooth_sources(),
          .gpu_files = {"kernels/smooth/enqueue.hpp"},
          .cpu_files = {"kernels/smooth/cpu/smooth_cpu.cpp", "kernels/smooth/cpu/tile.cpp"},
          .launcher = Launcher{"kernels/smooth/plan.hpp",
                               "gtune::smooth::Plan<float> plan(width, height, rounds, batch);\n"
                               "cudaError_t a = plan.run(device_in, device_out, stream);\n"
                               "cudaError_t b = plan.run_host(in, out, frames);",
                               tuned_row, default_jobs},
          .interface = &interface()};
}

class Smooth final : public Family {
 public:
  Smooth() : Family{describe()} {}

  [[nodiscard]] Task task(const Workload& workload) const override {
    const Problem problem = problem_of(workload);
    // Three adds. f16 must also round a division in every round; u8's hides in a three-way add.
    const int per_round = workload.precision == ElementType::kF16 ? 4 : 3;
    Task task{.signature = image_to_image(workload),
              .operations = workload.size.elements() * problem.rounds * per_round,
              .reference =
                  [problem](const runtime::Buffers& buffers, std::int64_t items) {
                    reference(problem, items, buffers.inputs[0], buffers.outputs[0]);
                  },
              .tolerance = tolerance_of(workload)};
    // At 8192x8192 they would make a sweep five times as long, and they test arithmetic that no size changes.
    constexpr std::int64_t kMostPixelsWithExtremes = std::int64_t{512} * 512;
    if (workload.size.elements() <= kMostPixelsWithExtremes) task.patterns = patterns_for(workload);
    if (problem.arithmetic == Arithmetic::kMatlabU8)
      task.remark =
          "arithmetic=matlab: the u8 sum saturates at 255, as on MATLAB's uint8, so no pixel is ever above "
          "51.";
    return task;
  }

  [[nodiscard]] Suitability suitability(const Workload& workload, const Config& config) const override {
    const Problem problem = problem_of(workload);
    if (config.at("variant") == Value{"cpu"})
      return suitability_of(
          true, integer_or(config, "depth", 1) >= std::min(problem.rounds, CpuConfig{}.depth / 2));
    const Tuning tuning = tuning_of(config);
    return fits(problem, tuning) ? suitability_of(true, is_deep_enough(problem, tuning))
                                 : Suitability::kUnable;
  }

  [[nodiscard]] Space space(const Workload& workload, const DeviceInfo& device) const override {
    return device.kind == DeviceKind::kGpu ? gpu_space(workload, device) : cpu_space(workload, device);
  }

  [[nodiscard]] Config baseline(const DeviceInfo& device) const override {
    if (device.kind == DeviceKind::kCpu)
      return {{"variant", "cpu"}, {"threads", device.processors}, {"depth", 1}, {"band_rows", 256}};
    return {{"variant", "plain"}, {"block_x", 16}, {"block_y", 16}, {"rows", 1}};
  }

  [[nodiscard]] Config default_config(const Workload& workload, const DeviceInfo& device) const override {
    if (device.kind == DeviceKind::kCpu) {
      const CpuConfig c;
      return {
          {"variant", "cpu"}, {"threads", device.processors}, {"depth", c.depth}, {"band_rows", c.band_rows}};
    }
    const Tuning t = default_tuning(problem_of(workload).arithmetic);
    return {{"variant", std::string{gtune::name(t.variant)}},
            {"block_y", t.block_y},
            {"columns", t.columns},
            {"rows", t.rows},
            {"vector", t.vector},
            {"depth", t.depth},
            {"regroup", t.regroup}};
  }

  [[nodiscard]] runtime::Job job(const Workload& workload, const Config& config) const override {
    return job_of(problem_of(workload), tuning_of(config));
  }

  [[nodiscard]] CpuJob cpu_job(const Workload& workload, const Config& config) const override {
    const auto get = [&](const char* name, int absent) {
      return static_cast<int>(integer_or(config, name, absent));
    };
    const CpuConfig defaults;
    const CpuConfig tuning{get("threads", defaults.threads), get("depth", defaults.depth),
                           get("band_rows", defaults.band_rows)};
    return [smoother = std::make_shared<CpuSmoother>(problem_of(workload), tuning)](
               const runtime::Buffers& buffers, std::int64_t items) {
      smoother->run(buffers.inputs[0], buffers.outputs[0], items);
    };
  }
};

}  // namespace

const Family& family() {
  static const Smooth smooth;
  return smooth;
}

}  // namespace smooth
}  // namespace gtune
