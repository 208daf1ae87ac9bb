#include "kernels/smooth/family.hpp"

#include <fmt/core.h>

#include <limits>

#include "kernels/smooth/tile_fit.hpp"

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

std::string key_of(const Workload& workload) {
  const Problem problem = problem_of(workload);
  return fmt::format("{{Arithmetic{{{}}}, {}}}", static_cast<int>(problem.arithmetic), problem.rounds);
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
            .reference = reference_job(problem),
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

Description describe() {
  return {.name = "smooth",
          .summary = "rounds of (centre + left + right + up + down) / 5, wrapping at the edges",
          .settings = {{"rounds", "how often the filter is applied", 10, {}, 0, kMaxRounds},
                       {"arithmetic",
                        "how u8 is averaged: (sum + 2) / 5, or as MATLAB's uint8 does",
                        "rounded",
                        {"rounded", "matlab"},
                        0,
                        0,
                        ElementType::kU8}},
          .kernel_flows = {{"gtune::smooth::", "the image, or the previous launch's result",
                            "the image after one or more rounds"}},
          .sources = &smooth_sources()};
}

constexpr const char* kMatlabHelp =
    R"(out = smooth_mex(image, rounds) starts with out = image, and does this ROUNDS
times. ROUNDS is 10 by default, and the edges wrap around.

  d = double(out);
  out = cast((d + circshift(d, 1, 1) + circshift(d, -1, 1) + ...
              circshift(d, 1, 2) + circshift(d, -1, 2)) / 5, class(image));

uint8 agrees with that exactly, and single and double to within rounding.

uint8 is rounded after every round, so a pixel that is within 0.4 of the mean
never moves, and smoothing stops early. Two halves of 0 and 8, each 32 columns
wide, still span 0 to 8 after 2000 rounds, where doubles have all reached 4.
On noise, pixels are up to 1.3 levels off after 10 rounds, and 14 after 100. For
many rounds, use uint8(smooth_mex(single(image), rounds)).

smooth_mex(image, rounds, 'matlab') has d = out in place of d = double(out).
A uint8 sum then stops at 255, so no pixel of the result is above 51.

IMAGE is uint8, single or double, or a handle from gtune_mex. Each page is an image.)";

constexpr const char* kMatlabCheck =
    R"m(disp('uint8 is summed in full and rounded to nearest. With ''matlab'' the sum stops at 255, as uint8 + does.');
image = rand(rows, columns);
singles = single(image);
bytes = uint8(255 * image);
dim = bytes / 4;
results = [
  gtune_compare('uint8, rounded', @() smooth_mex(bytes, 10), @() plain(bytes, @double), 0)
  gtune_compare('uint8, matlab', @() smooth_mex(dim, 10, 'matlab'), @() plain(dim, @uint8), 0)
  gtune_compare('single', @() smooth_mex(singles, 10), @() plain(singles, @single), 14 * eps('single'))
  gtune_compare('double', @() smooth_mex(image, 10), @() plain(image, @double), 14 * eps)];)m";

constexpr const char* kMatlabFormulas = R"m(function x = plain(x, summed_as)
for turn = 1:10
  x = cast(five(summed_as(x)) / 5, class(x));
end
end

function total = five(x)
total = x + circshift(x, 1, 1) + circshift(x, -1, 1) + circshift(x, 1, 2) + circshift(x, -1, 2);
end)m";

Interface interface() {
  return {.summary = "Rounds of the mean of each pixel and its four neighbours, wrapping at the edges.",
          .arguments = {{"rounds"},
                        {.name = "arithmetic",
                         .c_type = "gtune_rounding",
                         .c_name = "rounding",
                         .c_constants = {"GTUNE_ROUND_NEAREST", "GTUNE_ROUND_MATLAB"},
                         .c_help = "For GTUNE_U8: (sum + 2) / 5, or with the sum saturated at 255 first, as "
                                   "MATLAB's uint8 does."}},
          .problem =
              "smooth::arithmetic_of(pixel_of(images), rounding == GTUNE_ROUND_MATLAB), images.width, "
              "images.height, rounds",
          .gpu = R"(const bool as_matlab = problem.arithmetic == smooth::Arithmetic::kMatlabU8;
return shared(smooth::Plan<Pixel>{images.width, images.height, problem.rounds, images.batch,
                                  as_matlab ? smooth::Rounding::kMatlab : smooth::Rounding::kNearest});)",
          .matlab = {.help = kMatlabHelp, .check = kMatlabCheck, .check_functions = kMatlabFormulas}};
}

class Smooth final : public BuiltInFamily<Problem, Tuning, CpuConfig> {
 public:
  using BuiltInFamily::BuiltInFamily;

  [[nodiscard]] Suitability suitability(const Workload& workload, const Config& config) const override {
    const Problem problem = problem_of(workload);
    if (is_cpu_config(config))
      return suitability_of(
          true, cpu_parameters().tuning_of(config).depth >= std::min(problem.rounds, CpuConfig{}.depth / 2));
    const Tuning tuning = tuning_of(config);
    return suitability_of(fits(problem, tuning), is_deep_enough(problem, tuning));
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

Problem problem_of(const Workload& workload) {
  const auto chosen = workload.settings.find("arithmetic");
  const bool as_matlab = chosen != workload.settings.end() && chosen->second == Value{"matlab"};
  return {arithmetic_of(workload.precision, as_matlab), static_cast<int>(workload.size.width()),
          static_cast<int>(workload.size.height()),
          static_cast<int>(integer_or(workload.settings, "rounds", 0))};
}

const Family& family() {
  static const Smooth kSmooth{{
      .description = describe(),
      .interface = interface(),
      .problem_of = problem_of,
      .task_of = task_of,
      .gpu = {parameters(), gpu_space, {{"variant", "plain"}, {"block_x", 16}, {"block_y", 16}, {"rows", 1}}},
      .cpu = {cpu_parameters(), cpu_space, {{"depth", 1}}},
      .plan = {"gtune::smooth::Plan<float> plan(width, height, rounds, batch);", key_of, default_jobs},
  }};
  return kSmooth;
}

}  // namespace gtune::smooth
