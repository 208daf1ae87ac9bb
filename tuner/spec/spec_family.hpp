#pragma once

#include "kernels/family.hpp"
#include "tuner/compile/nvcc.hpp"
#include "tuner/spec/program_source.hpp"

namespace gtune::spec {

/// A user's kernel as one more family. It runs only on a card, and reads the kernel's files only when it is
/// asked for code.
class SpecFamily final : public Family {
 public:
  explicit SpecFamily(Spec spec) : spec_{std::move(spec)} {}

  [[nodiscard]] const Spec& spec() const { return spec_; }

  /// Until these are called, expressions see one multiprocessor and NVRTC compiles.
  void use_card(const DeviceInfo& card) { multiprocessors_ = card.processors; }
  void use_nvcc(Nvcc nvcc) { nvcc_ = std::move(nvcc); }
  [[nodiscard]] const std::optional<Nvcc>& nvcc() const { return nvcc_; }

  [[nodiscard]] const ProgramSource& program_source() const;
  [[nodiscard]] const ProgramSource& reference_program_source() const;
  [[nodiscard]] Source source(const Workload& workload, const Config& config) const;
  /// The reference kernel, or else the default configuration.
  [[nodiscard]] Source reference_source(const Workload& workload) const;
  [[nodiscard]] runtime::Job reference_job(const Workload& workload) const;
  /// Where in a job's scratch memory the guard after each scratch buffer begins.
  [[nodiscard]] std::map<std::string, std::size_t> scratch_guards(const Workload& workload,
                                                                  const Config& config) const;
  /// Where the right answer comes from, as "the default configuration (TILE=16)".
  [[nodiscard]] std::string reference_text() const;
  /// All on which a trial depends beside its own code, workload and configuration. Adding a value to a
  /// parameter's list leaves it as it is.
  [[nodiscard]] const std::string& fingerprint() const;
  /// Begins the key of each trial, so that one of another version of the source can be told, on any machine.
  [[nodiscard]] std::string key_prefix() const override { return program_source().file().hash() + ':'; }

  [[nodiscard]] std::string name() const override { return spec_.name; }
  [[nodiscard]] std::string summary() const override { return "from " + spec_.file.string(); }
  [[nodiscard]] std::vector<Precision> precisions() const override { return spec_.precisions; }
  [[nodiscard]] std::vector<Size> usual_sizes() const override { return spec_.sizes; }
  [[nodiscard]] Integers usual_batches() const override { return {1}; }
  [[nodiscard]] std::vector<Setting> settings() const override;
  void require_valid(const Workload& workload) const override;
  [[nodiscard]] std::optional<std::string> remark(const Workload& workload) const override;

  [[nodiscard]] Signature signature(const Workload& workload) const override;
  [[nodiscard]] std::vector<KernelFlow> kernel_flows() const override;
  [[nodiscard]] std::int64_t operations(const Workload& workload) const override;
  [[nodiscard]] std::optional<std::int64_t> constant_bytes(const Workload& workload,
                                                           const Config& config) const override;
  /// Each output has its own, so this is 0.
  [[nodiscard]] double tolerance(const Workload& /*workload*/) const override { return 0; }

  [[nodiscard]] Space space(const Workload& workload, const DeviceInfo& device) const override;
  [[nodiscard]] Enumeration configurations(const Workload& workload, const DeviceInfo& device,
                                           const Overrides& overrides, const Listing& listing) const override;
  /// The defaults; parameters without one take the first values that are valid at the first size.
  [[nodiscard]] Config baseline(const DeviceInfo& device) const override;
  [[nodiscard]] Config default_config(const Workload& /*workload*/, const DeviceInfo& device) const override {
    return baseline(device);
  }
  [[nodiscard]] runtime::Job job(const Workload& workload, const Config& config) const override;

  /// These two throw InputError.
  void reference(const Workload& workload, const runtime::Buffers& buffers,
                 std::int64_t items) const override;
  [[nodiscard]] CpuJob cpu_job(const Workload& workload, const Config& config) const override;

  [[nodiscard]] const SourceTree& sources() const override;
  [[nodiscard]] std::vector<std::string> host_files(DeviceKind /*kind*/) const override { return {}; }

 private:
  [[nodiscard]] Frame frame(const Workload& workload, const Config& config) const;
  [[nodiscard]] const Config& defaults() const;
  [[nodiscard]] Source with_compiler(Source source) const;

  Spec spec_;
  int multiprocessors_ = 1;
  std::optional<Nvcc> nvcc_;
  mutable std::optional<ProgramSource> source_;
  mutable std::optional<ProgramSource> reference_source_;
  mutable std::optional<Config> defaults_;
  mutable std::string fingerprint_;
};

/// Null for a built-in family.
inline const SpecFamily* as_spec(const Family& family) { return dynamic_cast<const SpecFamily*>(&family); }

}  // namespace gtune::spec
