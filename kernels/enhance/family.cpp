#include "kernels/enhance/family.hpp"

#include <fmt/core.h>

#include "kernels/conv/space.hpp"
#include "kernels/enhance/adaptation.hpp"
#include "kernels/enhance/cpu/enhance_cpu.hpp"
#include "kernels/enhance/enqueue.hpp"
#include "kernels/enhance/settings.hpp"
#include "kernels/enhance/space.hpp"
#include "kernels/histogram/family.hpp"
#include "kernels/smooth/space.hpp"

namespace gtune {
const SourceTree& enhance_sources();
}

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

std::string tuned_row(const Workload& workload, const Config& config) {
  const Kind kind = kind_of(problem_of(workload));
  const Tuning t = tuning_of(config);
  const std::string tuning = parameters().initializer_of(
      t, {smooth::parameters().initializer_of(t.smoothing), conv::parameters().initializer_of(t.convolving)});
  return fmt::format("{{{}, {}, {}, {}}}, {}", kind.filter_width, kind.filter_height, kind.rounds,
                     kind.needs_histogram, tuning);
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

std::vector<std::string> cpu_files() {
  std::vector<std::string> files;
  for (const auto& [file, text] : enhance_sources().files()) {
    if (file.find("/cpu/") != std::string::npos) files.push_back(file);
  }
  return files;
}

Task task_of(const Workload& workload) {
  histogram::require_countable(workload);
  const Problem problem = problem_of(workload);
  return {.signature = image_to_image(workload),
          .operations = operations_of(problem),
          .reference =
              [problem](const runtime::Buffers& buffers, std::int64_t items) {
                reference(problem, items, buffers.inputs[0], buffers.outputs[0]);
              },
          .reference_is_exact = true,
          .patterns = patterns_for(workload)};
}

runtime::Job gpu_job_of(const Workload& workload, const Config& config) {
  return job_of(problem_of(workload), tuning_of(config));
}

CpuJob cpu_job_of(const Workload& workload, const Config& config) {
  const smooth::CpuConfig tuning = smooth::cpu_parameters().tuning_of(config);
  return [enhancer = std::make_shared<CpuEnhancer>(problem_of(workload), tuning)](
             const runtime::Buffers& buffers, std::int64_t items) {
    enhancer->run(buffers.inputs[0], buffers.outputs[0], items);
  };
}

Values gpu_defaults(const Workload& workload) { return values_of(default_tuning(problem_of(workload))); }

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
      .sources = &enhance_sources(),
      .gpu_files = {"kernels/enhance/enqueue.hpp"},
      .cpu_files = cpu_files(),
      .launcher =
          Launcher{"kernels/enhance/plan.hpp",
                   "gtune::enhance::Plan plan(width, height, batch);  // or (width, height, chain, batch)\n"
                   "cudaError_t a = plan.run(device_in, device_out, stream);\n"
                   "cudaError_t b = plan.run_host(in, out, frames);",
                   tuned_row, default_jobs},
      .interface = &interface()};
}

class Enhance final : public BuiltInFamily {
 public:
  Enhance()
      : BuiltInFamily{describe(),
                      task_of,
                      {gpu_space, {{"variant", "round_trips"}, {"plain", 1}}, gpu_defaults, gpu_job_of},
                      {cpu_space, smooth::cpu_parameters().values_of({.depth = 1}), nullptr, cpu_job_of}} {}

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
};

}  // namespace

const Family& family() {
  static const Enhance enhance;
  return enhance;
}

}  // namespace gtune::enhance
