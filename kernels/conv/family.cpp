#include "kernels/conv/family.hpp"

#include <fmt/format.h>

#include "kernels/conv/adaptation.hpp"
#include "kernels/conv/agreement.hpp"
#include "kernels/conv/cpu/conv_cpu.hpp"
#include "kernels/conv/cpu/reference.hpp"
#include "kernels/conv/enqueue.hpp"
#include "kernels/conv/from_records.hpp"
#include "kernels/conv/space.hpp"

namespace gtune {

const SourceTree& conv_sources();

namespace conv {
namespace {

bool is_on_cpu(const Config& config) { return config.at("variant") == Value{"cpu"}; }

std::string tuned_row(const Workload& workload, const Config& config) {
  const Problem problem = problem_of(workload);
  return fmt::format("{{ElementType{{{}}}, {}, {}, {}}}, {}", static_cast<int>(problem.type),
                     problem.filter.width, problem.filter.height, is_separable(problem),
                     initialiser_of(tuning_of(config)));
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

/// No known transform takes fewer than 2 log2(n) for each of n complex values. Those hold two pixels, and go
/// there and back.
std::int64_t fft_operations(std::int64_t cells) { return 2 * static_cast<std::int64_t>(std::log2(cells)); }

/// Equal terms, as on a flat image, can all round the same way, so a sum's error grows with the taps and
/// not with their root. The constant covers factors and transforms. A half may then round the other way,
/// and a byte has had the FFT's nudge, which is sized for a bright image.
double tolerance_of(const Problem& problem) {
  const double last_places = 32 + static_cast<double>(problem.filter.taps.size()) / 2;
  if (problem.type == ElementType::kF64) return last_places * 0x1p-52;
  const double of_sum = last_places * 0x1p-24;
  if (problem.type == ElementType::kF32) return of_sum;
  return of_sum + (problem.type == ElementType::kF16 ? 0x1p-10 : 16 * kTieNudge);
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

class Conv final : public Family {
 public:
  Conv() : Family{describe()} {}

  [[nodiscard]] Task task(const Workload& workload) const override {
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

  [[nodiscard]] Cost cost(const Workload& workload, const Config& config) const override {
    const Problem problem = problem_of(workload);
    const std::int64_t pixels = workload.size.elements();
    if (is_on_cpu(config))
      return {pixels * direct_operations(problem, integer_or(config, "factored", 1) != 0)};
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
    if (is_on_cpu(config))
      return suitability_of(true, integer_or(config, "factored", 1) != 0 || !is_separable(problem));
    const Tuning tuning = tuning_of(config);
    return suitability_of(refusal_of(problem, tuning).empty(), is_good_guess(problem, tuning));
  }

  [[nodiscard]] Space space(const Workload& workload, const DeviceInfo& device) const override {
    return device.kind == DeviceKind::kGpu ? gpu_space(workload, device) : cpu_space(workload, device);
  }

  [[nodiscard]] Config baseline(const DeviceInfo& device) const override {
    if (device.kind == DeviceKind::kGpu) return config_of({});
    return {{"variant", "cpu"}, {"threads", device.processors}, {"band_rows", 32}, {"factored", 0}};
  }

  [[nodiscard]] Config default_config(const Workload& workload, const DeviceInfo& device) const override {
    const Problem problem = problem_of(workload);
    if (device.kind == DeviceKind::kGpu) return config_of(default_tuning(problem));
    return {{"variant", "cpu"},
            {"threads", device.processors},
            {"band_rows", CpuConfig{}.band_rows},
            {"factored", is_separable(problem) ? 1 : 0}};
  }

  [[nodiscard]] bool tune_alike(const Workload& a, const Workload& b) const override {
    return kind_of(problem_of(a)) == kind_of(problem_of(b));
  }

  [[nodiscard]] runtime::Job job(const Workload& workload, const Config& config) const override {
    return job_of(problem_of(workload), tuning_of(config));
  }

  [[nodiscard]] CpuJob cpu_job(const Workload& workload, const Config& config) const override {
    const CpuConfig usual;
    const CpuConfig tuning{static_cast<int>(integer_or(config, "threads", usual.threads)),
                           static_cast<int>(integer_or(config, "band_rows", usual.band_rows)),
                           integer_or(config, "factored", 1) != 0};
    return [convolver = std::make_shared<CpuConvolver>(problem_of(workload), tuning)](
               const runtime::Buffers& buffers, std::int64_t items) {
      convolver->run(buffers.inputs[0], buffers.outputs[0], items);
    };
  }

  [[nodiscard]] Adaptation adapted(const Workload& workload, const DataTraits& data) const override {
    return conv::adapted(workload, data);
  }

  [[nodiscard]] std::optional<Config> with_default_result(const Workload& workload, const Config& winner,
                                                          std::span<const std::byte> inputs) const override {
    const Problem problem = problem_of(workload);
    if (!is_on_cpu(winner))
      return agrees_with_default(problem, tuning_of(winner), inputs) ? std::optional{winner} : std::nullopt;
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

}  // namespace conv
}  // namespace gtune
