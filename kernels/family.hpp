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
#include "kernels/runtime/backend.hpp"
#include "kernels/runtime/pixel.hpp"
#include "kernels/setting.hpp"
#include "kernels/source_tree.hpp"
#include "kernels/space.hpp"

namespace gtune {

struct BufferSpec {
  std::string name;
  ElementType type = Precision::kF32;
  std::int64_t elements = 0;  ///< For one item of the batch.

  [[nodiscard]] std::size_t bytes() const { return element_bytes(type) * static_cast<std::size_t>(elements); }
};

struct Signature {
  std::vector<BufferSpec> inputs;
  std::vector<BufferSpec> outputs;
  std::vector<runtime::InPlace> in_place;
};

/// What some of a family's kernels take and give, in a few words each.
struct KernelFlow {
  std::string prefix;  ///< Of those kernels' names.
  std::string reads;
  std::string writes;
};

/// A kind of test data.
struct Pattern {
  std::string name;
  /// Whole items of one input.
  std::function<Bytes(const BufferSpec&, std::int64_t items, std::uint64_t seed)> make;
  bool exact = false;  ///< No order of operations rounds on it, so the tolerance is 0.
};

/// See random_elements.
Pattern random_pattern();

/// Computes a batch in host memory.
using CpuJob = std::function<void(const runtime::Buffers&, std::int64_t items)>;

/// What export needs to know of a family.
struct Launcher {
  std::string file;   ///< Defines the family's Plan, and declares `tuned` and `compiled_in`.
  std::string usage;  ///< An example for the header's opening comment.
  /// The initialisers of a `Tuned` row's problem and tuning.
  std::function<std::string(const Workload&, const Config&)> row;
  /// The jobs that a Plan falls back on.
  std::function<std::vector<runtime::Job>(Precision)> defaults;
};

/// One kind of computation with all the ways to do it. This is all that the tuner knows of a kernel.
class Family {
 public:
  Family() = default;
  Family(const Family&) = delete;
  Family& operator=(const Family&) = delete;
  virtual ~Family() = default;

  [[nodiscard]] virtual std::string name() const = 0;
  [[nodiscard]] virtual std::string summary() const = 0;
  [[nodiscard]] virtual std::vector<Precision> precisions() const = 0;
  /// What a sweep covers unless told, as are the next.
  [[nodiscard]] virtual std::vector<Size> usual_sizes() const { return {{1920, 1080}}; }
  [[nodiscard]] virtual Integers usual_batches() const { return {1, 4, 16}; }
  [[nodiscard]] virtual std::vector<Setting> settings() const { return {}; }
  /// Throws InputError for a workload past the family's own limits, or with free text that it cannot use.
  virtual void require_valid(const Workload& /*workload*/) const {}
  /// What the user should be told about this workload.
  [[nodiscard]] virtual std::optional<std::string> remark(const Workload& /*workload*/) const { return {}; }

  [[nodiscard]] virtual Signature signature(const Workload& workload) const = 0;
  /// The first whose prefix fits a kernel describes it.
  [[nodiscard]] virtual std::vector<KernelFlow> kernel_flows() const { return {}; }
  /// The fewest that one item takes; see Work::operations.
  [[nodiscard]] virtual std::int64_t operations(const Workload& workload) const = 0;
  /// For variants that differ in how many they take, as a direct convolution and an FFT do.
  [[nodiscard]] virtual std::int64_t operations_with(const Workload& workload,
                                                     const Config& /*config*/) const {
    return operations(workload);
  }
  /// The data, such as taps, that a configuration's kernels read through the constant cache, if that is
  /// known.
  [[nodiscard]] virtual std::optional<std::int64_t> constant_bytes(const Workload& /*workload*/,
                                                                   const Config& /*config*/) const {
    return {};
  }
  /// The right answer in the workload's precision. It must also do f64, against which errors are stated,
  /// unless it is exact.
  virtual void reference(const Workload& workload, const runtime::Buffers& buffers,
                         std::int64_t items) const = 0;
  /// Whether the reference defines the answer, as it does for counts, so that f64 has nothing to add.
  [[nodiscard]] virtual bool reference_is_exact(const Workload& /*workload*/) const { return false; }
  /// How many times the largest input an output can be. The two together are the full scale.
  [[nodiscard]] virtual double gain(const Workload& /*workload*/) const { return 1; }
  /// How far a right result may lie from the reference, as a fraction of the full scale. A u8 result may also
  /// round the other way where the f64 answer lies this near a tie.
  [[nodiscard]] virtual double tolerance(const Workload& workload) const = 0;
  /// A result must be right on all of them, and is timed on the last.
  [[nodiscard]] virtual std::vector<Pattern> patterns(const Workload& /*workload*/) const {
    return {random_pattern()};
  }

  [[nodiscard]] virtual Space space(const Workload& workload, const DeviceInfo& device) const = 0;
  /// A family whose space may be too large to list keeps to `listing`.
  [[nodiscard]] virtual Enumeration configurations(const Workload& workload, const DeviceInfo& device,
                                                   const Overrides& overrides,
                                                   const Listing& /*listing*/) const {
    return enumerate(space(workload, device), overrides);
  }
  /// The untuned code, against which gains are stated.
  [[nodiscard]] virtual Config baseline(const DeviceInfo& device) const = 0;
  /// A good guess that suits every size.
  [[nodiscard]] virtual Config default_config(const Workload& workload, const DeviceInfo& device) const = 0;
  /// Whether a configuration that was tuned on another workload can do this one.
  [[nodiscard]] virtual bool suits(const Workload& /*workload*/, const Config& /*config*/) const {
    return true;
  }

  /// Whether their settings differ in nothing on which speed depends, such as the values of taps.
  [[nodiscard]] virtual bool tune_alike(const Workload& a, const Workload& b) const {
    return a.settings == b.settings;
  }
  /// Whether one that was tuned with other settings is likely to beat the default here.
  [[nodiscard]] virtual bool suits_other_settings(const Workload& /*workload*/,
                                                  const Config& /*config*/) const {
    return true;
  }

  /// Whether the variants differ in what crosses the link, so that a sweep must compare them end to end.
  [[nodiscard]] virtual bool variants_differ_in_transfers() const { return false; }

  /// A form of the configuration that is slower on the GPU, but may be faster on mapped memory.
  [[nodiscard]] virtual Config for_mapped_memory(const Config& config) const { return config; }

  [[nodiscard]] virtual runtime::Job job(const Workload& workload, const Config& config) const = 0;
  [[nodiscard]] virtual CpuJob cpu_job(const Workload& workload, const Config& config) const = 0;

  [[nodiscard]] virtual const SourceTree& sources() const = 0;
  /// The files, kernels aside, on which a device's results depend: `enqueue`, or the CPU version.
  [[nodiscard]] virtual std::vector<std::string> host_files(DeviceKind kind) const = 0;
  /// Begins the keys of its trials on a GPU, and changes when its kernels do.
  [[nodiscard]] virtual std::string key_prefix() const;
  [[nodiscard]] virtual std::optional<Launcher> launcher() const { return {}; }

  /// What `apply` computes on data of this kind.
  [[nodiscard]] virtual Adaptation adapted(const Workload& workload, const DataTraits& /*data*/) const {
    return {workload};
  }
  /// A winner's configuration, changed if need be, that computes on these inputs what the default does, up to
  /// the rounding of floats. Absent if there is none.
  [[nodiscard]] virtual std::optional<Config> with_default_result(
      const Workload& /*workload*/, const Config& winner, std::span<const std::byte> /*inputs*/) const {
    return winner;
  }
};

using Families = std::vector<const Family*>;

/// Throws InputError, with the names that there are.
const Family& find_family(const Families& families, const std::string& name);

Work work_of(const Family& family, const Workload& workload);

runtime::Gpu gpu_of(const DeviceInfo& device);

constexpr runtime::PixelType pixel_type(Precision precision) {
  return static_cast<runtime::PixelType>(precision);
}

}  // namespace gtune
