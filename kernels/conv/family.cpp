#include "kernels/conv/family.hpp"

#include <fmt/core.h>

#include "kernels/conv/enqueue.hpp"

namespace gtune::conv {
namespace {

std::string key_of(const Workload& workload) {
  const Kind kind = kind_of(problem_of(workload));
  return fmt::format("{{ElementType{{{}}}, {}, {}, {}}}", static_cast<int>(kind.type), kind.filter_width,
                     kind.filter_height, kind.is_separable);
}

/// A filter for each branch of default_tuning.
std::vector<runtime::Job> default_jobs(ElementType precision) {
  std::vector<runtime::Job> jobs;
  for (const char* filter : {"3x3", "5x5", "7x7", "9x9", "63x63", "gaussian:2", "gaussian:20"}) {
    const Problem problem =
        problem_of({"conv", {16, 16}, precision, 1, {{"filter", filter}, {"border", "zero"}}});
    jobs.push_back(job_of(problem, default_tuning(problem)));
  }
  return jobs;
}

/// Multiply-adds for each pixel.
std::int64_t direct_operations(const Problem& problem, bool factored) {
  const Filter& filter = problem.filter;
  return factored && is_separable(problem) ? filter.width + filter.height : std::ssize(filter.taps);
}

/// No known transform takes fewer than 2 log2(n) operations for each of n complex values. Each value holds
/// two pixels, and is transformed forwards and backwards.
std::int64_t fft_operations(std::int64_t cells) { return 2 * static_cast<std::int64_t>(std::log2(cells)); }

/// Equal terms, as on a flat image, can all round the same way. A sum's error therefore grows with the number
/// of taps, and not with its square root. The constant covers factoring and transforms. In addition, an f16
/// result may round the other way, and a u8 result includes the FFT's kTieNudge, which is sized for a bright
/// image.
double tolerance_of(const Problem& problem) {
  const double last_places = 32 + static_cast<double>(problem.filter.taps.size()) / 2;
  if (problem.type == ElementType::kF64) return last_places * 0x1p-52;
  const double of_sum = last_places * 0x1p-24;
  if (problem.type == ElementType::kF32) return of_sum;
  return of_sum + (problem.type == ElementType::kF16 ? 0x1p-10 : 16 * kTieNudge);
}

Task task_of(const Workload& workload) {
  const Problem problem = problem_of(workload);
  // An FFT's tile is larger than the filter.
  const std::int64_t per_pixel =
      std::min(direct_operations(problem, true), fft_operations(std::ssize(problem.filter.taps) + 1));
  return {.signature = image_to_image(workload),
          .operations = workload.size.elements() * per_pixel,
          .reference = reference_job(problem),
          .gain = gain_of(problem.filter),
          .tolerance = tolerance_of(problem)};
}

Description describe() {
  return {
      .name = "conv",
      .summary = "2-D convolution with any filter, as MATLAB's conv2 'same'",
      .settings = {filter_setting("7x7"), border_setting(Border::kZero)},
      .kernel_flows = {{"gtune::conv::fft_gather", "the image, or the taps",
                        "padded tiles of complex numbers, which cuFFT transforms"},
                       {"gtune::conv::fft_multiply", "the tiles' and the filter's spectra",
                        "their products, which cuFFT transforms back"},
                       {"gtune::conv::fft_scatter", "the tiles after both transforms", "the filtered image"},
                       {"gtune::conv::", "the taps, and the image or the previous launch's result",
                        "the filtered image, or partial sums for the next launch"}},
      .sources = &conv_sources()};
}

constexpr const char* kMatlabHelp =
    R"(out = conv_mex(image, filter) is conv2(image, filter, 'same'), to within
rounding. OUT is single if IMAGE or FILTER is single, and otherwise double.
For a uint8 picture, take uint8(out); a single FILTER halves the memory that
OUT needs. A NaN or Inf pixel spoils every result whose filter covers it, also
under a zero tap, which Octave's conv2 may skip.

conv_mex(image, filter, border) takes what lies outside the image from
BORDER: 'zero' (the default), 'replicate', 'wrap' (or 'circular') or
'symmetric', as padarray does. imgaussfilt and imboxfilt use 'replicate'.

IMAGE is a real numeric array, or a handle from gtune_mex. Each page is an image.)";

/// As in conv2, the result is single if either argument is, and otherwise double.
constexpr const char* kMatlabHooks = R"(gateway.prepare = [](Arguments& in) {
  const bool has_single = mxGetClassID(in[1]) == mxSINGLE_CLASS || class_of(in[0]) == mxSINGLE_CLASS;
  in[0] = cast_to(has_single ? mxSINGLE_CLASS : mxDOUBLE_CLASS, in[0]);
};)";

constexpr const char* kMatlabCheck = R"m(disp('uint8 gives double, as conv2 does.');
image = rand(rows, columns);
singles = single(image);
bytes = uint8(255 * image);
taps = rand(5, 4) / 12;
results = [
  gtune_compare('uint8', @() conv_mex(bytes, taps), @() conv2(bytes, taps, 'same'), 255 * 84 * eps)
  gtune_compare('single', @() conv_mex(singles, taps), @() conv2(singles, taps, 'same'), 42 * eps('single'))
  gtune_compare('double', @() conv_mex(image, taps), @() conv2(image, taps, 'same'), 84 * eps)];)m";

Interface interface() {
  return {.summary = "2-D convolution, as MATLAB's conv2(image, filter, 'same') defines it.",
          .arguments = {{.name = "filter",
                         .c_type = "const gtune_filter*",
                         .is_required = true,
                         .reader = "conv::FilterArgument{value}",
                         .python_type = "Any",
                         .tool_converter = "conv::value_of(conv::filter_of(workload))"},
                        {.name = "border",
                         .c_type = "gtune_border",
                         .reader = "conv::border_in(value, GTUNE_BORDER_ZERO)",
                         .python_type = "str"}},
          .includes = {"kernels/conv/c_arguments.hpp"},
          .problem =
              "pixel_of(images), images.width, images.height, conv::checked_filter(filter), "
              "conv::checked_border(border)",
          .gpu = R"(runtime::Cufft cufft;
#ifdef GTUNE_WITH_CUFFT
cufft = conv::cufft();
#endif
return shared(conv::Plan<Pixel>{images.width, images.height, problem.filter, problem.border, images.batch, cufft});)",
          .c = {.create_help = "A filter has at most 4095 taps in each dimension, and 65536 in all."},
          .matlab = {.help = kMatlabHelp, .hooks = kMatlabHooks, .check = kMatlabCheck},
          .python_help =
              "`filter` is a 2-D array of taps, and `border` is zero by default. The result has the image's "
              "type.",
          .tool_includes = {"kernels/conv/c_arguments.hpp", "kernels/conv/filter_setting.hpp"},
          .tool_settings = R"({conv::filter_setting("7x7"), conv::border_setting(conv::Border::kZero)})",
          .tool_adapted = "conv::adapted"};
}

class Conv final : public BuiltInFamily<Problem, Tuning, CpuConfig> {
 public:
  using BuiltInFamily::BuiltInFamily;

  [[nodiscard]] Cost cost(const Workload& workload, const Config& config) const override {
    const Problem problem = problem_of(workload);
    const std::int64_t pixels = workload.size.elements();
    if (is_cpu_config(config))
      return {pixels * direct_operations(problem, cpu_parameters().tuning_of(config).factored)};
    const Tuning tuning = tuning_of(config);
    const bool factored = tuning.variant == Variant::kSeparable;
    const std::int64_t taps = direct_operations(problem, factored);
    const bool has_constant_taps = factored || launches::keeps_taps_constant(tuning);
    Cost cost{pixels * taps, has_constant_taps ? taps * sum_bytes(problem.type) : 0};
    if (tuning.variant == Variant::kFft)
      cost.operations =
          fits(problem, tuning) ? pixels * fft_operations(FftSteps{problem, tuning}.cells()) : 0;
    return cost;
  }

  [[nodiscard]] Suitability suitability(const Workload& workload, const Config& config) const override {
    const Problem problem = problem_of(workload);
    if (is_cpu_config(config))
      return suitability_of(true, cpu_parameters().tuning_of(config).factored || !is_separable(problem));
    const Tuning tuning = tuning_of(config);
    return suitability_of(refusal_of(problem, tuning).empty(), is_good_guess(problem, tuning));
  }

  [[nodiscard]] bool tune_alike(const Workload& a, const Workload& b) const override {
    return kind_of(problem_of(a)) == kind_of(problem_of(b));
  }

  [[nodiscard]] Adaptation adapted(const Workload& workload, const DataTraits& data) const override {
    return conv::adapted(workload, data);
  }

  [[nodiscard]] std::optional<Config> with_default_result(const Workload& workload, const Config& winner,
                                                          std::span<const std::byte> inputs) const override {
    const Problem problem = problem_of(workload);
    if (!is_cpu_config(winner))
      return agrees_with_default(problem, tuning_of(winner), inputs) ? std::optional{winner} : std::nullopt;
    Config config = winner;
    config["factored"] = is_separable(problem) ? 1 : 0;
    return config;
  }

 private:
  [[nodiscard]] Values cpu_defaults(const Workload& workload) const override {
    return cpu_parameters().values_of({.factored = is_separable(problem_of(workload))});
  }
};

}  // namespace

const Family& family() {
  static const Conv kConv{{
      .description = describe(),
      .interface = interface(),
      .problem_of = problem_of,
      .task_of = task_of,
      .gpu = {parameters(), gpu_space, {{"variant", "global"}, {"block_x", 16}, {"block_y", 16}}},
      .cpu = {cpu_parameters(), cpu_space, {{"factored", 0}}},
      .plan = {"gtune::conv::Filter filter{3, 2, {1, 2, 3, 4, 5, 6}};  // or gtune::conv::gaussian(2.0)\n"
               "gtune::conv::Plan<float> plan(width, height, filter, gtune::conv::Border::kZero, batch);",
               key_of, default_jobs},
  }};
  return kConv;
}

}  // namespace gtune::conv
