#include "kernels/enhance/family.hpp"

#include <fmt/core.h>

#include "kernels/conv/family.hpp"
#include "kernels/enhance/cpu/enhance_cpu.hpp"
#include "kernels/enhance/enqueue.hpp"
#include "kernels/histogram/family.hpp"
#include "kernels/smooth/family.hpp"

namespace gtune::enhance {
namespace {

/// The synthetic photo with each level sent through `change(level, frame)`.
template <class Change>
Pattern changed_photo(const char* name, const Workload& workload, Change change) {
  const auto make = [photo = pattern_of(histogram::Content::kPhoto, workload).make, change](
                        const BufferSpec& spec, std::int64_t items, std::uint64_t seed) {
    Bytes frames = photo(spec, items, seed);
    for (std::int64_t frame = 0; frame < items; ++frame) {
      for (std::byte& pixel : std::span{frames}.subspan(frame * spec.elements(), spec.elements()))
        pixel = static_cast<std::byte>(change(static_cast<int>(pixel), static_cast<int>(frame % 7)));
    }
    return frames;
  };
  return {name, make};
}

std::string key_of(const Workload& workload) {
  const Kind kind = kind_of(problem_of(workload));
  return fmt::format("{{{}, {}, {}, {}}}", kind.filter_width, kind.filter_height, kind.rounds,
                     kind.needs_histogram);
}

/// A filter for each choice that conv's default makes.
std::vector<std::optional<conv::Filter>> filters_of_every_kind() {
  std::vector<std::optional<conv::Filter>> filters{std::nullopt};
  for (const int side : {3, 5, 7, 9, 65}) {
    conv::Filter filter{side, side, std::vector<double>(std::size_t{1} * side * side, 1)};
    filters.emplace_back(filter);
    filter.taps[0] = 2;
    filters.emplace_back(filter);
  }
  return filters;
}

std::vector<runtime::Job> default_jobs(ElementType /*precision*/) {
  std::vector<runtime::Job> jobs;
  for (const auto& filter : filters_of_every_kind()) {
    for (const Curve& curve : {Curve::equalize(), Curve::stretch(), Curve::gamma(1)}) {
      // These rounds need passes before the fused one. One width has aligned rows, and the other does not.
      for (const int width : {256, 257}) {
        const Problem problem{width, 16, {filter, conv::Border::kWrap, filter ? 2 : 40, curve}};
        jobs.push_back(job_of(problem, default_tuning(problem)));
      }
    }
  }
  return jobs;
}

/// A round takes smooth's three adds, or one multiply-add for each tap. Counting a pixel takes one more add.
std::int64_t operations_of(const Problem& problem) {
  std::int64_t per_round = 3;
  if (const auto convolution = convolution_of(problem)) {
    const conv::Filter& filter = convolution->filter;
    per_round = conv::is_separable(*convolution) ? filter.width + filter.height : std::ssize(filter.taps);
  }
  return problem.pixels() * (per_round * problem.chain.rounds + (problem.needs_histogram() ? 1 : 0));
}

/// Filtered noise is nearly flat, whereas a photo keeps a wide histogram. The photo is dim so that `stretch`
/// changes it. Each frame has its own levels, so that a table from the wrong frame would show.
std::vector<Pattern> patterns_for(const Workload& workload) {
  return {pattern_of(histogram::Content::kFlat, workload),
          changed_photo("two values", workload,
                        [](int level, int frame) { return level < 96 ? frame : 255 - frame; }),
          changed_photo("dim synthetic photo", workload,
                        [](int level, int frame) { return 10 + 5 * frame + level * 3 / 4; })};
}

Task task_of(const Workload& workload) {
  histogram::require_countable(workload);
  const Problem problem = problem_of(workload);
  return {.signature = image_to_image(workload),
          .operations = operations_of(problem),
          .reference = reference_job(problem),
          .reference_is_exact = true,
          .patterns = patterns_for(workload)};
}

Description describe() {
  return {
      .name = "enhance",
      .summary = "rounds of a filter, and then a curve such as histogram equalisation",
      .precisions = {ElementType::kU8},
      .settings = chain_settings(),
      .kernel_flows =
          {{"gtune::enhance::copy_frames", "the frame in the caller's memory", "a copy of it on the GPU"},
           {"gtune::enhance::tabulate", "the 256 counts", "the curve's table"},
           {"gtune::enhance::map_by_counts", "the filtered frame and its 256 counts", "the enhanced frame"},
           {"gtune::enhance::map_by_table", "the filtered frame and the curve's table", "the enhanced frame"},
           {"gtune::enhance::plain_map", "the filtered frame and the curve's table", "the enhanced frame"},
           {"gtune::histogram::", "the filtered frame", "its 256 counts"},
           {"gtune::enhance::", "the frame, or the previous launch's result",
            "the filtered frame with its 256 counts; for a fixed curve, the enhanced frame"},
           {"gtune::", "the frame, or the previous launch's result",
            "the frame after one or more rounds of the filter"}},
      .variants_differ_in_transfers = true,
      .sources = &enhance_sources()};
}

constexpr const char* kCTypes = R"(typedef int gtune_curve;
enum { GTUNE_EQUALIZE, GTUNE_STRETCH, GTUNE_GAMMA, GTUNE_TABLE };

typedef struct gtune_chain {
  const gtune_filter* filter; /* NULL for the mean of five pixels. */
  gtune_border border;
  int rounds;
  gtune_curve curve;
  double gamma;               /* For GTUNE_GAMMA: 255 * (level / 255) ^ gamma. */
  const unsigned char* table; /* For GTUNE_TABLE: what each of the 256 levels becomes. */
} gtune_chain;)";

constexpr const char* kMatlabHelp =
    R"(out = enhance_mex(image, rounds, curve, filter, border); all but IMAGE are
optional. OUT is uint8.

X starts as IMAGE, and goes through ROUNDS rounds, 10 by default:
  with no FILTER, or []   x = smooth_mex(x, 1), which wraps at the edges
  with a FILTER           x = uint8(conv2(single(x), filter, 'same')); a sum
                          within rounding of a tie may go either way
BORDER gives either kind another border: 'zero', 'replicate', 'wrap' or
'symmetric'. imgaussfilt and imboxfilt use 'replicate'.

With d = double(x) for one page, CURVE then gives:
  a gamma g    uint8(255 * (d / 255) .^ g)
  256 levels   uint8(reshape(levels(d + 1), size(d)))
  'stretch'    uint8(255 * (d - min(d(:))) / (max(d(:)) - min(d(:))))
  'equalize'   OpenCV's equalizeHist, which is not histeq. It is the default:
                 c = cumsum(histogram_mex(x)) - nnz(x == min(x(:)));
                 v = single(reshape(c(d + 1), size(d))) * (255 / single(c(end)));
                 out = uint8(v) - uint8(mod(v, 2) == 0.5);
'stretch' and 'equalize' leave a flat page unchanged.

IMAGE is uint8, or a handle from gtune_mex. Each page is an image.)";

constexpr const char* kMatlabCheck =
    R"m(disp('uint8 is summed in full and rounded in each round. Equalising rounds a tie to even.');
bytes = uint8(100 * rand(rows, columns) + 100 * (1:columns) / columns);
results = [
  gtune_compare('equalize', @() enhance_mex(bytes), @() equalize(smoothed(bytes)), 0)
  gtune_compare('gamma 0.5', @() enhance_mex(bytes, 10, 0.5), @() uint8(255 * sqrt(smoothed(bytes) / 255)), 0)];)m";

constexpr const char* kMatlabFormulas = R"m(function x = smoothed(x)
x = double(x);
for turn = 1:10
  x = round(five(x) / 5);
end
end

function out = equalize(x)
rank = cumsum(accumarray(x(:) + 1, 1)) - nnz(x == min(x(:)));
out = uint8(x);
if rank(end) > 0
  levels = single(rank(x + 1)) * (255 / single(rank(end)));
  out(:) = uint8(levels) - uint8(mod(levels, 2) == 0.5);
end
end

function total = five(x)
total = x + circshift(x, 1, 1) + circshift(x, -1, 1) + circshift(x, 1, 2) + circshift(x, -1, 2);
end)m";

Interface interface() {
  return {
      .summary = "Rounds of a filter, and then a tone curve, on 8-bit images.",
      .arguments = {{"rounds"},
                    {.name = "curve",
                     .reader = "enhance::CurveArgument{value}",
                     .python_type = "Any",
                     .tool_converter = "enhance::value_of(enhance::problem_of(workload).chain.curve)"},
                    {.name = "filter",
                     .reader = "conv::FilterArgument{value}",
                     .python_type = "Any",
                     .tool_converter = "conv::value_of(enhance::problem_of(workload).chain.filter)"},
                    // Each kind of round has the default border of its own family.
                    {.name = "border",
                     .reader = "conv::border_in(value, filter ? GTUNE_BORDER_ZERO : GTUNE_BORDER_WRAP)",
                     .python_type = "str"}},
      .includes = {"kernels/enhance/c_arguments.hpp"},
      .checks =
          R"(require(pixels_in(images) <= histogram::kMaxPixels, "an image has fewer than 2^32 pixels");)",
      .problem = "images.width, images.height, enhance::checked_chain(chain)",
      .gpu = "return shared(enhance::Plan{images.width, images.height, problem.chain, images.batch});",
      .c =
          {.types = kCTypes,
           .create_help =
               "With NULL for the chain: ten rounds of the five-pixel mean, wrapping, and then equalization.",
           .struct_type = "gtune_chain",
           .struct_name = "chain",
           .struct_from_arguments = "filter, border, rounds, curve.kind, curve.gamma, curve.table.data()"},
      .matlab = {.help = kMatlabHelp, .check = kMatlabCheck, .check_functions = kMatlabFormulas},
      .python_help =
          "`curve` is 'equalize' (the default), 'stretch', a gamma, or 256 levels. `filter` is a 2-D array "
          "of taps, "
          "with a zero border by default. Without a filter, a round is the mean of five pixels, which wraps.",
      .tool_includes = {"kernels/enhance/c_arguments.hpp", "kernels/enhance/settings.hpp"},
      .tool_sources = {"kernels/enhance/cpu/curve_table.cpp"},
      .tool_settings = "enhance::chain_settings()",
      .tool_adapted = "enhance::adapted"};
}

class Enhance final : public BuiltInFamily<Problem, Tuning, smooth::CpuConfig> {
 public:
  using BuiltInFamily::BuiltInFamily;

  [[nodiscard]] Suitability suitability(const Workload& workload, const Config& config) const override {
    if (is_cpu_config(config)) return Suitability::kAble;
    const Problem problem = problem_of(workload);
    const Tuning tuning = tuning_of(config);
    return fits(problem, tuning) ? suitability_of(true, is_good_guess(problem, tuning))
                                 : Suitability::kUnable;
  }

  [[nodiscard]] bool tune_alike(const Workload& a, const Workload& b) const override {
    return kind_of(problem_of(a)) == kind_of(problem_of(b));
  }

  [[nodiscard]] Config for_mapped_memory(const Config& config) const override {
    Config gathering = config;
    if (tuning_of(config).variant == Variant::kFused) gathering["gather"] = 1;
    return gathering;
  }

  [[nodiscard]] Adaptation adapted(const Workload& workload, const DataTraits& data) const override {
    return enhance::adapted(workload, data);
  }

 private:
  [[nodiscard]] Tuning tuning_of(const Config& config) const override { return enhance::tuning_of(config); }

  [[nodiscard]] Values values_of(const Tuning& tuning) const override {
    Values values = parameters().values_of(tuning);
    if (conv::is_tiled_in_registers(tuning.convolving)) {
      values.merge(conv::parameters().values_of(tuning.convolving));
      values["factored"] = tuning.convolving.variant == conv::Variant::kSeparable ? 1 : 0;
    } else {
      values.merge(smooth::parameters().values_of(tuning.smoothing));
    }
    return values;
  }

  [[nodiscard]] std::string initializer_of(const Tuning& tuning) const override {
    return parameters().initializer_of(tuning, {smooth::parameters().initializer_of(tuning.smoothing),
                                                conv::parameters().initializer_of(tuning.convolving)});
  }

  /// Only some filters use smooth's parameters, so the default sets none.
  [[nodiscard]] Values cpu_defaults(const Workload& /*workload*/) const override { return {}; }
};

}  // namespace

const Family& family() {
  static const Enhance kEnhance{{
      .description = describe(),
      .interface = interface(),
      .problem_of = problem_of,
      .task_of = task_of,
      .gpu = {parameters(), gpu_space, {{"variant", "round_trips"}, {"plain", 1}}},
      .cpu = {smooth::cpu_parameters(), cpu_space, {{"depth", 1}}},
      .plan = {"gtune::enhance::Plan plan(width, height, batch);  // or (width, height, chain, batch)",
               key_of, default_jobs},
  }};
  return kEnhance;
}

}  // namespace gtune::enhance
