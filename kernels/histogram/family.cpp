#include "kernels/histogram/family.hpp"

#include <fmt/core.h>

#include "common/errors.hpp"
#include "kernels/histogram/cpu/histogram_cpu.hpp"
#include "kernels/histogram/cpu/reference.hpp"
#include "kernels/histogram/space.hpp"
#include "kernels/histogram/synthetic.hpp"

namespace gtune {

const SourceTree& histogram_sources();

namespace histogram {

constexpr auto names_of(Content /*tag*/) { return names("noise", "flat", "photo"); }

namespace {

std::int64_t pixels_of(const Workload& workload) { return workload.size.elements(); }

Content content_of(const Workload& workload) {
  const auto chosen = workload.settings.find("data");
  if (chosen == workload.settings.end()) return Content::kPhoto;
  return from_name<Content>(to_text(chosen->second)).value_or(Content::kPhoto);
}

const std::uint8_t* pixels_in(const runtime::Buffers& buffers) {
  return reinterpret_cast<const std::uint8_t*>(buffers.inputs[0]);
}
std::uint32_t* counts_in(const runtime::Buffers& buffers) {
  return reinterpret_cast<std::uint32_t*>(buffers.outputs[0]);
}

std::string tuned_row(const Workload& workload, const Config& config) {
  const Tuning t = tuning_of(config);
  return fmt::format("Content{{{}}}, {{Variant{{{}}}, {}, {}, {}, {}, {}, {}, {}}}",
                     static_cast<int>(content_of(workload)), static_cast<int>(t.variant), t.threads,
                     t.blocks_per_sm, t.copies, t.vector, t.loads, t.one_launch, t.counter_run);
}

std::vector<runtime::Job> default_jobs(ElementType /*precision*/) {
  std::vector<runtime::Job> jobs;
  for (std::int64_t pixels = 1; pixels <= kMaxPixels; pixels *= 2)
    jobs.push_back(job_of(pixels, default_tuning(pixels)));
  return jobs;
}

void count_exactly(std::int64_t pixels, const runtime::Buffers& buffers, std::int64_t items) {
#pragma omp parallel for
  for (std::int64_t i = 0; i < items; ++i)
    reference(pixels_in(buffers) + i * pixels, pixels, counts_in(buffers) + i * kBins);
}

std::vector<Pattern> patterns_for(const Workload& workload) {
  std::vector<Pattern> all;
  for (const Content content : every<Content>()) {
    if (content != content_of(workload)) all.push_back(pattern_of(content, workload));
  }
  all.push_back(pattern_of(content_of(workload), workload));
  return all;
}

Description describe() {
  return {
      .name = "histogram",
      .summary = "how many pixels have each of the 256 values",
      .precisions = {ElementType::kU8},
      .settings = {{.name = "data",
                    .summary = "the synthetic images that are timed; results are checked on all three kinds",
                    .default_value = "photo",
                    .choices = {"noise", "flat", "photo"},
                    .swept = {"noise", "flat", "photo"}}},
      .kernel_flows = {{"gtune::histogram::", "the image", "its 256 counts"}},
      .sources = &histogram_sources(),
      .gpu_files = {"kernels/histogram/enqueue.hpp", "kernels/histogram/synthetic.hpp"},
      .cpu_files = {"kernels/histogram/cpu/histogram_cpu.cpp", "kernels/histogram/synthetic.hpp"},
      .launcher = Launcher{"kernels/histogram/plan.hpp",
                           "gtune::histogram::Plan plan(width, height, batch);\n"
                           "cudaError_t a = plan.run(device_in, device_counts, stream);\n"
                           "cudaError_t b = plan.run_host(in, counts, frames);",
                           tuned_row, default_jobs},
      .interface = &interface()};
}

class Histogram final : public Family {
 public:
  Histogram() : Family{describe()} {}

  [[nodiscard]] Task task(const Workload& workload) const override {
    require_countable(workload);
    const std::int64_t pixels = pixels_of(workload);
    return {.signature = {{{"in", ElementType::kU8, workload.size.shape()}},
                          {{"counts", ElementType::kU32, {kBins}}}},
            .operations = pixels,
            .reference = [pixels](const runtime::Buffers& buffers,
                                  std::int64_t items) { count_exactly(pixels, buffers, items); },
            .reference_is_exact = true,
            .patterns = patterns_for(workload)};
  }

  [[nodiscard]] Space space(const Workload& workload, const DeviceInfo& device) const override {
    return device.kind == DeviceKind::kGpu ? gpu_space() : cpu_space(workload, device);
  }

  [[nodiscard]] Config baseline(const DeviceInfo& device) const override {
    if (device.kind == DeviceKind::kCpu)
      return {{"variant", "cpu"}, {"threads", device.processors}, {"tables", 1}};
    return {{"variant", "global_atomics"}, {"threads", Tuning{}.threads}};
  }

  [[nodiscard]] Config default_config(const Workload& workload, const DeviceInfo& device) const override {
    if (device.kind == DeviceKind::kCpu)
      return {{"variant", "cpu"}, {"threads", device.processors}, {"tables", CpuConfig{}.tables}};
    const Tuning t = default_tuning(pixels_of(workload));
    Config config{{"variant", std::string{gtune::name(t.variant)}},
                  {"threads", t.threads},
                  {"blocks_per_sm", t.blocks_per_sm},
                  {"vector", t.vector},
                  {"loads", t.loads},
                  {"one_launch", t.one_launch},
                  {"counter_run", t.counter_run}};
    if (t.copies > 1) config["copies"] = t.copies;
    return config;
  }

  [[nodiscard]] runtime::Job job(const Workload& workload, const Config& config) const override {
    return job_of(pixels_of(workload), tuning_of(config));
  }

  [[nodiscard]] CpuJob cpu_job(const Workload& workload, const Config& config) const override {
    const CpuConfig tuning{value_of(config, "threads"), value_of(config, "tables")};
    return [tuning, pixels = pixels_of(workload)](const runtime::Buffers& buffers, std::int64_t items) {
      count_on_cpu(tuning, pixels_in(buffers), pixels, items, counts_in(buffers));
    };
  }
};

}  // namespace

Pattern pattern_of(Content content, const Workload& workload) {
  const auto make = [content, width = workload.size.width(), height = workload.size.height()](
                        const BufferSpec& spec, std::int64_t items, std::uint64_t seed) {
    Bytes images(spec.bytes() * items);
    auto* pixels = reinterpret_cast<unsigned char*>(images.data());
#pragma omp parallel for
    for (std::int64_t row = 0; row < items * height; ++row) {
      const SyntheticImage image{content, width, height, seed * 1'000'003 + row / height};
      image.fill_row(row % height, pixels + row * width);
    }
    return images;
  };
  return {content == Content::kPhoto ? "synthetic photo" : std::string{name(content)}, make};
}

void require_countable(const Workload& workload) {
  if (pixels_of(workload) <= kMaxPixels) return;
  throw InputError{
      fmt::format("{}x{} is too large for {}: counts have 32 bits, so an image has under 2^32 pixels",
                  workload.size.width(), workload.size.height(), workload.family)};
}

const Family& family() {
  static const Histogram histogram;
  return histogram;
}

}  // namespace histogram
}  // namespace gtune
