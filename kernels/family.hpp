#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "db/records/device.hpp"
#include "db/records/workload.hpp"
#include "kernels/runtime/backend.hpp"
#include "kernels/source_tree.hpp"
#include "kernels/space.hpp"

namespace gtune {

/// Something that changes the answer, such as the number of rounds.
struct Setting {
  std::string name;
  std::string summary;
  Value default_value;
  std::vector<std::string> choices;  ///< For a word; an integer lies in [min, max].
  std::int64_t min = 0;
  std::int64_t max = 0;
  std::optional<Precision> only_for;  ///< Workloads of other precisions do not have it.
};

struct BufferSpec {
  std::string name;
  Precision type = Precision::kF32;
  std::int64_t elements = 0;  ///< For one item of the batch.

  [[nodiscard]] std::size_t bytes() const { return element_bytes(type) * static_cast<std::size_t>(elements); }
};

struct Signature {
  std::vector<BufferSpec> inputs;
  std::vector<BufferSpec> outputs;
};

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
  [[nodiscard]] virtual std::vector<Setting> settings() const { return {}; }
  /// What the user should be told about this workload.
  [[nodiscard]] virtual std::optional<std::string> remark(const Workload& /*workload*/) const { return {}; }

  [[nodiscard]] virtual Signature signature(const Workload& workload) const = 0;
  /// The fewest that one item takes; see Work::operations.
  [[nodiscard]] virtual std::int64_t operations(const Workload& workload) const = 0;
  /// The right answer in the workload's precision. It must also do f64, against which errors are stated.
  virtual void reference(const Workload& workload, const runtime::Buffers& buffers,
                         std::int64_t items) const = 0;
  /// How far a right result may lie from the reference, as a fraction of the largest input.
  [[nodiscard]] virtual double tolerance(const Workload& workload) const = 0;

  [[nodiscard]] virtual Space space(const Workload& workload, const DeviceInfo& device) const = 0;
  /// The untuned code, against which gains are stated.
  [[nodiscard]] virtual Config baseline(const DeviceInfo& device) const = 0;
  /// A good guess that suits every size.
  [[nodiscard]] virtual Config default_config(const Workload& workload, const DeviceInfo& device) const = 0;
  /// Whether a configuration that was tuned on another workload can do this one.
  [[nodiscard]] virtual bool suits(const Workload& /*workload*/, const Config& /*config*/) const {
    return true;
  }

  /// Whether one that was tuned with other settings is likely to beat the default here.
  [[nodiscard]] virtual bool suits_other_settings(const Workload& /*workload*/,
                                                  const Config& /*config*/) const {
    return true;
  }

  [[nodiscard]] virtual runtime::Job job(const Workload& workload, const Config& config) const = 0;
  [[nodiscard]] virtual CpuJob cpu_job(const Workload& workload, const Config& config) const = 0;

  [[nodiscard]] virtual const SourceTree& sources() const = 0;
  /// The files, kernels aside, on which a device's results depend: `enqueue`, or the CPU version.
  [[nodiscard]] virtual std::vector<std::string> host_files(DeviceKind kind) const = 0;
  [[nodiscard]] virtual std::optional<Launcher> launcher() const { return {}; }
};

using Families = std::vector<const Family*>;

/// Throws InputError, with the names that there are.
const Family& find_family(const Families& families, const std::string& name);

Work work_of(const Family& family, const Workload& workload);

runtime::Card card_of(const DeviceInfo& device);

}  // namespace gtune
