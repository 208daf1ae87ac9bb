#include "kernels/smooth/family.hpp"

#include <fmt/core.h>

#include <limits>
#include <memory>

#include "kernels/smooth/cpu/reference.hpp"
#include "kernels/smooth/space.hpp"
#include "kernels/smooth/tile_fit.hpp"

namespace gtune {
const SourceTree& smooth_sources();
}

namespace gtune::smooth {
namespace {

struct Range {
  double smallest_normal;
  double largest;
};

template <class Real>
constexpr Range kRangeOf{std::numeric_limits<Real>::min(), std::numeric_limits<Real>::max()};

Range range_of(ElementType precision) {
  if (precision == ElementType::kF16) return {0x1p-14, 65504};
  return precision == ElementType::kF32 ? kRangeOf<float> : kRangeOf<double>;
}

/// A quarter of the results are subnormal.
double tiny(const Range& range, double unit) { return 4 * range.smallest_normal * unit; }

/// `patch` chooses what an area of the image holds, and `unit` is a random number for the pixel.
double pixel_in(std::int64_t patch, const Range& range, double unit) {
  constexpr double kShareOfSpikes = 0.001;
  switch (patch % 7) {
    case 0:
      return range.largest * (0.5 + unit / 2);
    case 1:
      return tiny(range, unit);
    case 2:
      return unit < kShareOfSpikes ? -range.largest : unit;
    case 3:
      return range.largest * (2 * unit - 1);
    case 4:
      return range.largest;
    default:
      return unit;
  }
}

/// `value(patch, unit)` gives each pixel. A patch is wider than any pass reaches from both of its sides.
template <class Value>
Pattern in_patches(std::string name, std::int64_t width, Value value) {
  return {std::move(name), [=](const BufferSpec& spec, std::int64_t items, std::uint64_t seed) {
            constexpr std::int64_t kPatchSide = 45;
            Bytes data(spec.bytes() * items);
#pragma omp parallel for
            for (std::int64_t row = 0; row < spec.elements() / width * items; ++row) {
              for (std::int64_t x = 0; x < width; ++x) {
                const std::int64_t i = row * width + x;
                set_element(data.data(), spec.type, i,
                            value(row / kPatchSide * 2 + x / kPatchSide, random_unit(seed, i)));
              }
            }
            return data;
          }};
}

std::string tuned_row(const Workload& workload, const Config& config) {
  const Problem problem = problem_of(workload);
  return fmt::format("{{Arithmetic{{{}}}, {}}}, {}", static_cast<int>(problem.arithmetic), problem.rounds,
                     parameters().initializer_of(parameters().tuning_of(config)));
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

/// u8 and f16 round in one fixed way and are exact. f32 and f64 may reorder their adds, which costs up to one
/// unit in the last place per round.
double tolerance_of(const Workload& workload) {
  const double last_places = 4.0 + problem_of(workload).rounds;
  if (workload.precision == ElementType::kF32) return last_places * 0x1p-23;
  return workload.precision == ElementType::kF64 ? last_places * 0x1p-52 : 0;
}

Task task_of(const Workload& workload) {
  const Problem problem = problem_of(workload);
  // A round takes three adds. f16 also rounds a division in every round, which u8 folds into a three-way add.
  const int per_round = workload.precision == ElementType::kF16 ? 4 : 3;
  Task task{.signature = image_to_image(workload),
            .operations = workload.size.elements() * problem.rounds * per_round,
            .reference =
                [problem](const runtime::Buffers& buffers, std::int64_t items) {
                  reference(problem, items, buffers.inputs[0], buffers.outputs[0]);
                },
            .tolerance = tolerance_of(workload)};
  // Extreme values test arithmetic that does not depend on the size. At 8192x8192 they would make a sweep
  // five times as long.
  constexpr std::int64_t kMostPixelsWithExtremes = std::int64_t{512} * 512;
  if (workload.size.elements() <= kMostPixelsWithExtremes) task.patterns = patterns_for(workload);
  if (problem.arithmetic == Arithmetic::kMatlabU8)
    task.remark =
        "arithmetic=matlab: the u8 sum saturates at 255, as on MATLAB's uint8, so no pixel is ever above "
        "51.";
  return task;
}

runtime::Job gpu_job_of(const Workload& workload, const Config& config) {
  return job_of(problem_of(workload), parameters().tuning_of(config));
}

CpuJob cpu_job_of(const Workload& workload, const Config& config) {
  return [smoother = std::make_shared<CpuSmoother>(problem_of(workload), cpu_parameters().tuning_of(config))](
             const runtime::Buffers& buffers, std::int64_t items) {
    smoother->run(buffers.inputs[0], buffers.outputs[0], items);
  };
}

Values gpu_defaults(const Workload& workload) {
  return parameters().values_of(default_tuning(problem_of(workload).arithmetic));
}
Values cpu_defaults(const Workload& /*workload*/) { return cpu_parameters().values_of({}); }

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

class Smooth final : public BuiltInFamily {
 public:
  Smooth()
      : BuiltInFamily{describe(),
                      task_of,
                      {gpu_space,
                       {{"variant", "plain"}, {"block_x", 16}, {"block_y", 16}, {"rows", 1}},
                       gpu_defaults,
                       gpu_job_of},
                      {cpu_space, cpu_parameters().values_of({.depth = 1}), cpu_defaults, cpu_job_of}} {}

  [[nodiscard]] Suitability suitability(const Workload& workload, const Config& config) const override {
    const Problem problem = problem_of(workload);
    if (is_cpu_config(config))
      return suitability_of(
          true, cpu_parameters().tuning_of(config).depth >= std::min(problem.rounds, CpuConfig{}.depth / 2));
    const Tuning tuning = parameters().tuning_of(config);
    return fits(problem, tuning) ? suitability_of(true, is_deep_enough(problem, tuning))
                                 : Suitability::kUnable;
  }
};

}  // namespace

std::vector<Pattern> patterns_for(const Workload& workload) {
  if (workload.precision == ElementType::kU8) return {random_pattern()};
  const Range range = range_of(workload.precision);
  std::vector patterns{
      in_patches("pixels of all magnitudes", workload.size.width(),
                 [=](std::int64_t patch, double unit) { return pixel_in(patch, range, unit); })};
  // f16 is exact. The tolerance of f32 and f64 grows with the largest pixel, which would hide the loss of
  // tiny pixels.
  if (workload.precision != ElementType::kF16) {
    patterns.push_back(in_patches("tiny pixels", workload.size.width(),
                                  [=](std::int64_t /*patch*/, double unit) { return tiny(range, unit); }));
  }
  patterns.push_back(random_pattern());
  return patterns;
}

const Family& family() {
  static const Smooth smooth;
  return smooth;
}

}  // namespace gtune::smooth
