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

std::int64_t pixels_of(const Workload& workload) { return workload.size.elements(); }

Description describe() {
  return {.name = "faulty",
          .summary = "out = in + 1, and every way to fail at it",
          .precisions = {ElementType::kF32},
          .sources = &test_family_sources(),
          .gpu_files = {"tests/families/faulty/enqueue.hpp"},
          .cpu_files = {"tests/families/faulty/cpu.hpp"}};
}

class Faulty final : public Family {
 public:
  Faulty() : Family{describe()} {}

  [[nodiscard]] Task task(const Workload& workload) const override {
    const auto add_one =
        workload.precision == ElementType::kF64 ? faulty::add_one<double> : faulty::add_one<float>;
    return {.signature = image_to_image(workload),
            .operations = pixels_of(workload),
            .reference = [add_one, pixels = pixels_of(workload)](const runtime::Buffers& buffers,
                                                                 std::int64_t items) {
              add_one(buffers, pixels * items);
            }};
  }

  [[nodiscard]] Space space(const Workload& /*workload*/, const DeviceInfo& device) const override {
    return device.kind == DeviceKind::kGpu ? gpu_variants() : Space{{"cpu", "one loop"}};
  }

  [[nodiscard]] Config baseline(const DeviceInfo& device) const override {
    return {{"variant", device.kind == DeviceKind::kGpu ? "good" : "cpu"}};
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
};

}  // namespace

const Family& faulty_family() {
  static const Faulty family;
  return family;
}

}  // namespace gtune
