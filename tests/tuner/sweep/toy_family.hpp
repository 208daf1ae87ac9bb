#pragma once

#include "kernels/smooth/family.hpp"

namespace gtune {

/// A family that only a scripted device can run. Its variants are `a`, the baseline's, and `b`; each has a
/// kernel file of its own and the compiled-in parameter `tile`, 1 to 3 by default.
class ToyFamily final : public Family {
 public:
  ToyFamily()
      : Family{{.name = "toy",
                .summary = "nothing in particular",
                .gpu_files = {"enqueue.hpp"},
                .cpu_files = {"cpu.hpp"}}} {
    description_.sources = &sources_;
    for (const char* file : {"a.cuh", "b.cuh", "enqueue.hpp", "cpu.hpp"}) edit(file, "// as it was");
  }

  /// `text` must outlive the family.
  void edit(const std::string& file, std::string_view text) {
    SourceTree::Files files = sources_.files();
    files[file] = text;
    sources_ = SourceTree{std::move(files)};
  }

  void let_variants_differ_in_transfers() { description_.variants_differ_in_transfers = true; }

  [[nodiscard]] Task task(const Workload& workload) const override {
    return {image_to_image(workload), workload.size.elements()};
  }

  [[nodiscard]] Space space(const Workload& /*workload*/, const DeviceInfo& device) const override {
    if (device.kind == DeviceKind::kCpu) return {{"cpu", ""}};
    const Parameter tile{"tile", "", {1, 2, 3}, 1, 100, true};
    return {{"a", "", {tile}}, {"b", "", {tile}}};
  }
  [[nodiscard]] Config baseline(const DeviceInfo& device) const override {
    if (device.kind == DeviceKind::kCpu) return {{"variant", "cpu"}};
    return {{"variant", "a"}, {"tile", 1}};
  }

  [[nodiscard]] runtime::Job job(const Workload& workload, const Config& config) const override {
    const std::size_t bytes = signature(workload).inputs.front().bytes();
    const std::string variant = to_text(config.at("variant"));
    const runtime::Kernel kernel{variant + ".cuh", variant + "<" + to_text(config.at("tile")) + ">"};
    runtime::Job job{
        {bytes},
        {bytes},
        0,
        [kernel](runtime::Backend& backend, const runtime::Buffers& /*buffers*/, std::int64_t /*items*/,
                 runtime::Stream stream) { backend.launch(kernel, {}, stream); }};
    if (refuses) job.refusal = refuses(workload, variant);
    return job;
  }
  [[nodiscard]] Config for_mapped_memory(const Config& config) const override {
    Config other = config;
    if (mapped_tile) other["tile"] = *mapped_tile;
    return other;
  }

  std::function<std::string(const Workload&, const std::string& variant)> refuses;
  std::optional<std::int64_t> mapped_tile;

 private:
  SourceTree sources_ = smooth::family().sources();  ///< For the pipeline's files.
};

}  // namespace gtune
