#include "common/errors.hpp"
#include "tests/families/faulty/cpu.hpp"
#include "tests/families/faulty/enqueue.hpp"
#include "tests/families/test_families.hpp"

namespace gtune {
namespace {

/// In the order of faulty::Variant.
Space gpu_variants() {
  return {{"good", "right"},
          {"good_slow", "right, but does the work 16 times"},
          {"crash", "writes to an illegal address"},
          {"hang", "spins for 8 seconds"},
          {"wrong", "gets the last element wrong"},
          {"silent", "writes nothing"},
          {"overrun", "right, but also writes just past the output"},
          {"vandal", "right, but then overwrites its input"},
          {"refused", "asks for 2048 threads in a block"},
          {"typo", "does not compile"},
          {"slow_compile", "takes minutes to compile"}};
}

faulty::Variant variant_of(const Config& config) {
  const Space variants = gpu_variants();
  const auto found = std::ranges::find(variants, to_text(config.at("variant")), &VariantSpace::name);
  if (found == variants.end()) throw InputError{"'" + to_text(config) + "' names none of faulty's variants"};
  return static_cast<faulty::Variant>(found - variants.begin());
}

std::int64_t pixels_of(const Workload& workload) { return workload.width * workload.height; }

class Faulty final : public Family {
 public:
  [[nodiscard]] std::string name() const override { return "faulty"; }
  [[nodiscard]] std::string summary() const override { return "out = in + 1, and every way to fail at it"; }
  [[nodiscard]] std::vector<Precision> precisions() const override { return {Precision::kF32}; }

  [[nodiscard]] Signature signature(const Workload& workload) const override {
    return {{{"in", workload.precision, pixels_of(workload)}},
            {{"out", workload.precision, pixels_of(workload)}}};
  }

  [[nodiscard]] std::int64_t operations(const Workload& workload) const override {
    return pixels_of(workload);
  }

  void reference(const Workload& workload, const runtime::Buffers& buffers,
                 std::int64_t items) const override {
    const auto add_one =
        workload.precision == Precision::kF64 ? faulty::add_one<double> : faulty::add_one<float>;
    add_one(buffers, pixels_of(workload) * items);
  }

  [[nodiscard]] double tolerance(const Workload& /*workload*/) const override { return 0; }

  [[nodiscard]] Space space(const Workload& /*workload*/, const DeviceInfo& device) const override {
    return device.kind == DeviceKind::kGpu ? gpu_variants() : Space{{"cpu", "one loop"}};
  }

  [[nodiscard]] Config baseline(const DeviceInfo& device) const override {
    return {{"variant", device.kind == DeviceKind::kGpu ? "good" : "cpu"}};
  }

  [[nodiscard]] Config default_config(const Workload& /*workload*/, const DeviceInfo& device) const override {
    return baseline(device);
  }

  [[nodiscard]] runtime::Job job(const Workload& workload, const Config& config) const override {
    const std::int64_t pixels = pixels_of(workload);
    const std::size_t bytes = sizeof(float) * pixels;
    return {{bytes},
            {bytes},
            0,
            [pixels, variant = variant_of(config)](runtime::Backend& backend, const runtime::Buffers& buffers,
                                                   std::int64_t items, runtime::Stream stream) {
              faulty::enqueue(backend, variant, buffers.inputs[0], buffers.outputs[0], pixels * items,
                              stream);
            }};
  }

  [[nodiscard]] CpuJob cpu_job(const Workload& workload, const Config& /*config*/) const override {
    return [this, workload](const runtime::Buffers& buffers, std::int64_t items) {
      reference(workload, buffers, items);
    };
  }

  [[nodiscard]] const SourceTree& sources() const override { return test_family_sources(); }

  [[nodiscard]] std::vector<std::string> host_files(DeviceKind kind) const override {
    return {kind == DeviceKind::kGpu ? "tests/families/faulty/enqueue.hpp" : "tests/families/faulty/cpu.hpp"};
  }
};

}  // namespace

const Family& faulty_family() {
  static const Faulty family;
  return family;
}

}  // namespace gtune
