#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "common/size.hpp"
#include "db/records/device.hpp"
#include "db/records/workload.hpp"
#include "kernels/adaptation.hpp"
#include "kernels/elements.hpp"
#include "kernels/launch_list.hpp"
#include "kernels/runtime/backend.hpp"
#include "kernels/runtime/pixel.hpp"
#include "kernels/setting.hpp"
#include "kernels/source_tree.hpp"
#include "kernels/space.hpp"

namespace gtune {

struct BufferSpec {
  std::string name;
  ElementType type = ElementType::kF32;
  Shape shape;  ///< The shape of one item of the batch.

  [[nodiscard]] std::int64_t elements() const { return elements_in(shape); }
  [[nodiscard]] std::size_t bytes() const {
    return element_bytes(type) * static_cast<std::size_t>(elements());
  }
};

struct Signature {
  std::vector<BufferSpec> inputs;
  std::vector<BufferSpec> outputs;
  std::vector<runtime::InPlace> in_place;

  /// An in-out buffer is added to both the inputs and the outputs. Scratch and constants are added to
  /// neither.
  void add(const BufferSpec& buffer, BufferRole role);
};

/// Short descriptions of the inputs and outputs of some of a family's kernels.
struct KernelFlow {
  std::string prefix;  ///< The common prefix of the kernels' names.
  std::string reads;
  std::string writes;
};

/// A kind of test data.
struct Pattern {
  std::string name;
  /// Generates whole items for one input.
  std::function<Bytes(const BufferSpec&, std::int64_t items, std::uint64_t seed)> make;
  bool exact = false;  ///< No order of operations causes rounding on this data, so the tolerance is 0.
};

/// See random_elements.
Pattern random_pattern();

/// Computes a batch in host memory.
using CpuJob = std::function<void(const runtime::Buffers&, std::int64_t items)>;

/// What export needs to write a family's header.
struct Launcher {
  std::string file;   ///< Defines the family's Plan, and declares `tuned` and `compiled_in`.
  std::string usage;  ///< An example for the header's opening comment.
  /// C++ that initialises the members of a `Tuned` row before its `option`.
  std::function<std::string(const Workload&, const Config&)> row;
  /// Jobs that together launch every kernel that a Plan needs when no winner applies.
  std::function<std::vector<runtime::Job>(ElementType)> defaults;
};

struct Interface;

/// The properties of a family that are the same for every workload.
struct Description {
  std::string name;
  std::string summary;
  std::vector<std::string> axes{"width", "height"};
  std::vector<ElementType> precisions = pixel_types();
  std::vector<Size> sizes{{1920, 1080}};  ///< A sweep covers these unless it is given others.
  Integers batches{1, 4, 16};             ///< A sweep covers these unless it is given others.
  std::vector<Setting> settings;
  /// The first entry whose prefix matches a kernel describes that kernel.
  std::vector<KernelFlow> kernel_flows;
  /// Whether the variants differ in what they copy, so that a sweep must compare them end to end.
  bool variants_differ_in_transfers = false;

  const SourceTree* sources = nullptr;
  std::vector<std::string> gpu_files;  ///< The files besides the kernels on which a GPU's results depend.
  std::vector<std::string> cpu_files;  ///< The files of the CPU version.
  std::optional<Launcher> launcher;
  const Interface* interface = nullptr;
};

/// The computation that one workload requires, independent of the configuration.
struct Task {
  Signature signature;
  std::int64_t operations = 0;  ///< The minimum number of operations for one item; see Work::operations.
  /// Computes the expected output in the workload's precision. Errors are measured against the same workload
  /// in f64, unless the reference is exact.
  CpuJob reference;
  /// Whether the reference defines the answer, as it does for counts, so that no f64 result is needed.
  bool reference_is_exact = false;
  /// The largest possible ratio of an output to the largest input. The full scale is `gain` times the largest
  /// input.
  double gain = 1;
  /// How far a correct result may be from the reference, as a fraction of the full scale. A u8 result may
  /// also round the other way where the f64 answer is within this distance of a rounding tie.
  double tolerance = 0;
  /// A result must be correct on all of these patterns, and is timed on the last one.
  std::vector<Pattern> patterns{random_pattern()};
  std::optional<std::string> remark;  ///< What the user should be told about this workload.
};

/// What one configuration spends on one item.
struct Cost {
  /// Set if the count differs from Task::operations, as it does between a direct convolution and an FFT.
  std::optional<std::int64_t> operations;
  /// The size of the data, such as taps, that the kernels read through the constant cache. Unset if unknown.
  std::optional<std::int64_t> constant_bytes;
};

/// How well a configuration that was tuned on another workload suits this workload.
enum class Suitability : std::uint8_t {
  kUnable,
  kAble,       ///< Correct, but may be slower than the default unless it was tuned with the same settings.
  kPromising,  ///< It is likely to beat the default even if it was tuned with other settings.
};

/// One kind of computation with all its implementations. The tuner knows a kernel only through this
/// interface.
class Family {
 public:
  explicit Family(Description description) : description_{std::move(description)} {}
  Family(const Family&) = delete;
  Family& operator=(const Family&) = delete;
  virtual ~Family() = default;

  [[nodiscard]] const Description& description() const { return description_; }
  [[nodiscard]] const std::string& name() const { return description_.name; }
  [[nodiscard]] const SourceTree& sources() const { return *description_.sources; }
  [[nodiscard]] Signature signature(const Workload& workload) const { return task(workload).signature; }

  /// Throws InputError if the workload exceeds the family's limits, or has free text that the family cannot
  /// use.
  [[nodiscard]] virtual Task task(const Workload& workload) const = 0;

  [[nodiscard]] virtual Space space(const Workload& workload, const DeviceInfo& device) const = 0;
  /// A family whose space may be too large to list returns only as many configurations as `listing` allows.
  [[nodiscard]] virtual Enumeration configurations(const Workload& workload, const DeviceInfo& device,
                                                   const Overrides& overrides,
                                                   const Listing& /*listing*/) const {
    return enumerate(space(workload, device), overrides);
  }
  /// The configuration against which speedups are stated.
  [[nodiscard]] virtual Config baseline(const DeviceInfo& device) const = 0;
  /// A good guess that suits every size.
  [[nodiscard]] virtual Config default_config(const Workload& /*workload*/, const DeviceInfo& device) const {
    return baseline(device);
  }

  [[nodiscard]] virtual runtime::Job job(const Workload& workload, const Config& config) const = 0;
  /// A family without its own CPU version uses its reference.
  [[nodiscard]] virtual CpuJob cpu_job(const Workload& workload, const Config& /*config*/) const {
    return task(workload).reference;
  }
  [[nodiscard]] virtual Cost cost(const Workload& /*workload*/, const Config& /*config*/) const { return {}; }
  /// A form of the configuration that is slower on GPU memory, but may be faster on mapped memory.
  [[nodiscard]] virtual Config for_mapped_memory(const Config& config) const { return config; }

  [[nodiscard]] virtual Suitability suitability(const Workload& /*workload*/,
                                                const Config& /*config*/) const {
    return Suitability::kPromising;
  }
  [[nodiscard]] bool suits(const Workload& workload, const Config& config) const {
    return suitability(workload, config) != Suitability::kUnable;
  }
  /// Whether the settings of two workloads differ only in ways that do not affect speed, such as the values
  /// of taps.
  [[nodiscard]] virtual bool tune_alike(const Workload& a, const Workload& b) const {
    return a.settings == b.settings;
  }

  /// The prefix of the cache keys of the family's GPU trials. It changes when the kernels change.
  [[nodiscard]] virtual std::string key_prefix() const;

  /// What `apply` computes on data of this kind.
  [[nodiscard]] virtual Adaptation adapted(const Workload& workload, const DataTraits& /*data*/) const {
    return {workload};
  }
  /// Returns the winner's configuration, changed if necessary so that it gives the same result as the default
  /// on these inputs, apart from floating-point rounding. Returns nothing if no such configuration exists.
  [[nodiscard]] virtual std::optional<Config> with_default_result(
      const Workload& /*workload*/, const Config& winner, std::span<const std::byte> /*inputs*/) const {
    return winner;
  }

 protected:
  Description description_;
};

/// One input and one output that both have the workload's size and precision.
Signature image_to_image(const Workload& workload);

constexpr Suitability suitability_of(bool is_able, bool is_promising = true) {
  if (!is_able) return Suitability::kUnable;
  return is_promising ? Suitability::kPromising : Suitability::kAble;
}

using Families = std::vector<const Family*>;

/// Throws an InputError that lists the available names if `name` is unknown.
const Family& find_family(const Families& families, const std::string& name);

Work work_of(const Family& family, const Workload& workload);

runtime::Gpu gpu_of(const DeviceInfo& device);

}  // namespace gtune
