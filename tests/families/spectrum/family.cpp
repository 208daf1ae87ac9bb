#include "tests/families/spectrum/cpu.hpp"
#include "tests/families/spectrum/enqueue.hpp"
#include "tests/families/test_families.hpp"

namespace gtune {
namespace {

class Spectrum final : public Family {
 public:
  [[nodiscard]] std::string name() const override { return "spectrum"; }
  [[nodiscard]] std::string summary() const override { return "the lowest frequencies of a times b"; }
  [[nodiscard]] std::vector<Precision> precisions() const override { return {Precision::kF32}; }

  [[nodiscard]] Signature signature(const Workload& workload) const override {
    const std::int64_t pixels = workload.width * workload.height;
    return {{{"a", workload.precision, pixels}, {"b", workload.precision, pixels}},
            {{"bins", workload.precision, std::int64_t{2} * spectrum::kBins}}};
  }

  [[nodiscard]] std::int64_t operations(const Workload& workload) const override {
    return workload.width * workload.height;
  }

  void reference(const Workload& workload, const runtime::Buffers& buffers,
                 std::int64_t items) const override {
    const auto sum =
        workload.precision == Precision::kF64 ? spectrum::sum_bins<double> : spectrum::sum_bins<float>;
    sum(workload.width, workload.height, buffers, items);
  }

  /// Above what an FFT in floats loses, and well below the 1e-4 that a bin of 1080p noise holds.
  [[nodiscard]] double tolerance(const Workload& /*workload*/) const override { return 0x1p-18; }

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

  [[nodiscard]] Config default_config(const Workload& /*workload*/, const DeviceInfo& device) const override {
    return baseline(device);
  }

  [[nodiscard]] runtime::Job job(const Workload& workload, const Config& config) const override {
    return spectrum::job_of(static_cast<int>(workload.width), static_cast<int>(workload.height),
                            value_of(config, "block_x"), value_of(config, "per_thread"));
  }

  [[nodiscard]] CpuJob cpu_job(const Workload& workload, const Config& /*config*/) const override {
    return [this, workload](const runtime::Buffers& buffers, std::int64_t items) {
      reference(workload, buffers, items);
    };
  }

  [[nodiscard]] const SourceTree& sources() const override { return test_family_sources(); }

  [[nodiscard]] std::vector<std::string> host_files(DeviceKind kind) const override {
    return {kind == DeviceKind::kGpu ? "tests/families/spectrum/enqueue.hpp"
                                     : "tests/families/spectrum/cpu.hpp"};
  }
};

}  // namespace

const Family& spectrum_family() {
  static const Spectrum family;
  return family;
}

}  // namespace gtune
