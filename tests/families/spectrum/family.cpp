#include "tests/families/spectrum/cpu.hpp"
#include "tests/families/spectrum/enqueue.hpp"
#include "tests/families/test_families.hpp"

namespace gtune {
namespace {

Description describe() {
  return {.name = "spectrum",
          .summary = "the lowest frequencies of a times b",
          .precisions = {ElementType::kF32},
          .sources = &test_family_sources(),
          .gpu_files = {"tests/families/spectrum/enqueue.hpp"},
          .cpu_files = {"tests/families/spectrum/cpu.hpp"}};
}

class Spectrum final : public Family {
 public:
  Spectrum() : Family{describe()} {}

  [[nodiscard]] Task task(const Workload& workload) const override {
    const ElementType type = workload.precision;
    const Shape shape = workload.size.shape();
    const auto sum = type == ElementType::kF64 ? spectrum::sum_bins<double> : spectrum::sum_bins<float>;
    return {.signature = {{{"a", type, shape}, {"b", type, shape}}, {{"bins", type, {2, spectrum::kBins}}}},
            .operations = workload.size.elements(),
            .reference = [sum, shape](const runtime::Buffers& buffers,
                                      std::int64_t items) { sum(shape[0], shape[1], buffers, items); },
            // Above what an FFT in floats loses, and well below the 1e-4 that a bin of 1080p noise holds.
            .tolerance = 0x1p-18};
  }

  [[nodiscard]] Space space(const Workload& /*workload*/, const DeviceInfo& device) const override {
    if (device.kind == DeviceKind::kCpu) return {{"cpu", "direct sums"}};
    return {{"fft",
             "multiply, transform and gather",
             {{"block_x", "threads in a block", {64, 256}, 1, 1024},
              {"per_thread", "pixels for each thread", {1, 4}, 1, 16, true}}}};
  }

  [[nodiscard]] Config baseline(const DeviceInfo& device) const override {
    if (device.kind == DeviceKind::kCpu) return {{"variant", "cpu"}};
    return {{"variant", "fft"}, {"block_x", 256}, {"per_thread", 1}};
  }

  [[nodiscard]] runtime::Job job(const Workload& workload, const Config& config) const override {
    return spectrum::job_of(static_cast<int>(workload.size.width()), static_cast<int>(workload.size.height()),
                            value_of(config, "block_x"), value_of(config, "per_thread"));
  }
};

}  // namespace

const Family& spectrum_family() {
  static const Spectrum family;
  return family;
}

}  // namespace gtune
