#include "kernels/conv/family.hpp"

#include <fmt/core.h>

#include "kernels/conv/adaptation.hpp"
#include "kernels/conv/agreement.hpp"
#include "kernels/conv/cpu/reference.hpp"
#include "kernels/conv/enqueue.hpp"
#include "kernels/conv/space.hpp"

namespace gtune {
const SourceTree& conv_sources();
}

namespace gtune::conv {
namespace {

std::string tuned_row(const Workload& workload, const Config& config) {
  const Problem problem = problem_of(workload);
  return fmt::format("{{ElementType{{{}}}, {}, {}, {}}}, {}", static_cast<int>(problem.type),
                     problem.filter.width, problem.filter.height, is_separable(problem),
                     parameters().initializer_of(parameters().tuning_of(config)));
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
          .reference =
              [problem](const runtime::Buffers& buffers, std::int64_t items) {
                reference(problem, items, buffers.inputs[0], buffers.outputs[0]);
              },
          .gain = gain_of(problem.filter),
          .tolerance = tolerance_of(problem)};
}

runtime::Job gpu_job_of(const Workload& workload, const Config& config) {
  return job_of(problem_of(workload), parameters().tuning_of(config));
}

CpuJob cpu_job_of(const Workload& workload, const Config& config) {
  return
      [convolver = std::make_shared<CpuConvolver>(problem_of(workload), cpu_parameters().tuning_of(config))](
          const runtime::Buffers& buffers, std::int64_t items) {
        convolver->run(buffers.inputs[0], buffers.outputs[0], items);
      };
}

Values gpu_defaults(const Workload& workload) {
  return parameters().values_of(default_tuning(problem_of(workload)));
}
Values cpu_defaults(const Workload& workload) {
  return cpu_parameters().values_of({.factored = is_separable(problem_of(workload))});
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
      .sources = &conv_sources(),
      .gpu_files = {"kernels/conv/enqueue.hpp"},
      .cpu_files = {"kernels/conv/cpu/conv_cpu.cpp", "kernels/conv/cpu/tile_avx2.cpp",
                    "kernels/conv/cpu/tile_avx512.cpp", "kernels/conv/cpu/tile_portable.cpp"},
      .launcher =
          Launcher{
              "kernels/conv/plan.hpp",
              "gtune::conv::Filter filter{3, 2, {1, 2, 3, 4, 5, 6}};  // or gtune::conv::gaussian(2.0)\n"
              "gtune::conv::Plan<float> plan(width, height, filter, gtune::conv::Border::kZero, batch);\n"
              "cudaError_t a = plan.run(device_in, device_out, stream);\n"
              "cudaError_t b = plan.run_host(in, out, frames);",
              tuned_row, default_jobs},
      .interface = &interface()};
}

class Conv final : public BuiltInFamily {
 public:
  Conv()
      : BuiltInFamily{
            describe(),
            task_of,
            {gpu_space, {{"variant", "global"}, {"block_x", 16}, {"block_y", 16}}, gpu_defaults, gpu_job_of},
            {cpu_space, cpu_parameters().values_of({.factored = false}), cpu_defaults, cpu_job_of}} {}

  [[nodiscard]] Cost cost(const Workload& workload, const Config& config) const override {
    const Problem problem = problem_of(workload);
    const std::int64_t pixels = workload.size.elements();
    if (is_cpu_config(config))
      return {pixels * direct_operations(problem, cpu_parameters().tuning_of(config).factored)};
    const Tuning tuning = parameters().tuning_of(config);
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
    const Tuning tuning = parameters().tuning_of(config);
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
      return agrees_with_default(problem, parameters().tuning_of(winner), inputs) ? std::optional{winner}
                                                                                  : std::nullopt;
    Config config = winner;
    config["factored"] = is_separable(problem) ? 1 : 0;
    return config;
  }
};

}  // namespace

const Family& family() {
  static const Conv conv;
  return conv;
}

}  // namespace gtune::conv
