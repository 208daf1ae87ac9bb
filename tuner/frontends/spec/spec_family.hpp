#pragma once

#include "kernels/family.hpp"
#include "tuner/compile/nvcc.hpp"
#include "tuner/frontends/spec/size_rule.hpp"
#include "tuner/frontends/spec/version.hpp"

namespace gtune::spec {

/// How a stored trial stands to the spec and its files as they are now.
enum class Standing : std::uint8_t {
  kCurrent,
  kOutdated,
  kUnknown,  ///< Its source is unchanged, but it is from a gtune that recorded nothing else.
};

/// A user's kernel as one more family. It runs only on a GPU, and reads the kernel's files only when it is
/// asked for code.
class SpecFamily final : public Family {
 public:
  explicit SpecFamily(Spec spec) : spec_{std::move(spec)}, name_{spec_.name} {}

  [[nodiscard]] const Spec& spec() const { return spec_; }

  /// The family under which its results are stored. Specs of one name are told apart by "-2", "-3" and so on.
  void store_as(std::string name) {
    name_ = std::move(name);
    defaults_.reset();
  }

  /// Until these are called, expressions see one multiprocessor and NVRTC compiles.
  void use_gpu(const DeviceInfo& gpu) { multiprocessors_ = gpu.processors; }
  void use_nvcc(Nvcc nvcc) { nvcc_ = std::move(nvcc); }
  [[nodiscard]] const std::optional<Nvcc>& nvcc() const { return nvcc_; }

  [[nodiscard]] const ProgramSource& program_source() const;
  [[nodiscard]] const ProgramSource& reference_program_source() const;
  [[nodiscard]] Source source(const Workload& workload, const Config& config) const;
  /// The reference kernel, or else the default configuration.
  [[nodiscard]] Source reference_source(const Workload& workload) const;
  [[nodiscard]] runtime::Job reference_job(const Workload& workload, const Layouts& layouts = {}) const;
  /// The job that can run, given the layouts of the configuration's module.
  [[nodiscard]] runtime::Job job(const Workload& workload, const Config& config,
                                 const Layouts& layouts) const;
  [[nodiscard]] Frame frame(const Workload& workload, const Config& config) const;
  [[nodiscard]] const Config& defaults() const;
  /// Where in a job's scratch memory the guard after each scratch buffer begins.
  [[nodiscard]] std::map<std::string, std::size_t> scratch_guards(const Workload& workload,
                                                                  const Config& config) const;
  /// Where the right answer comes from, as "the default configuration (TILE=16)".
  [[nodiscard]] std::string reference_text() const;
  /// Hashes of the code and its launch, of the data files, and of the defaults if those give the right
  /// answer. They are the same on any machine. Throws InputError.
  [[nodiscard]] std::string key_prefix() const override;
  [[nodiscard]] HeaderIndex& headers() const;
  /// Needs no compiler, and data files that cannot be read count as unchanged. Throws InputError.
  [[nodiscard]] Standing standing_of(const Trial& trial) const;
  /// The parameters whose value in `config` is one that the spec lists. Sorted.
  [[nodiscard]] std::vector<std::string> listed_in(const Config& config) const;
  /// Whether the spec listed one of the winner's values then, and does not now.
  [[nodiscard]] bool has_dropped_value(const Trial& winner) const;
  /// Whether the constraints and CUDA's limits allow it.
  [[nodiscard]] bool can_launch(const Workload& workload, const Config& config) const;
  /// Leaves out the sizes that the constraints rule out anyway.
  [[nodiscard]] SizeRule size_rule(std::vector<SizeCheck> checks, const Config& kernel,
                                   Precision precision) const;
  /// Of the code and its launch alone. Throws InputError.
  [[nodiscard]] const std::string& code_hash() const;

  [[nodiscard]] std::string name() const override { return name_; }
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
  [[nodiscard]] runtime::Job job(const Workload& workload, const Config& config) const override {
    return job(workload, config, {});
  }

  /// These two throw InputError.
  void reference(const Workload& workload, const runtime::Buffers& buffers,
                 std::int64_t items) const override;
  [[nodiscard]] CpuJob cpu_job(const Workload& workload, const Config& config) const override;

  [[nodiscard]] const SourceTree& sources() const override;
  [[nodiscard]] std::vector<std::string> host_files(DeviceKind /*kind*/) const override { return {}; }

 private:
  [[nodiscard]] std::string variant() const { return name_.substr(0, name_.find('-')); }
  [[nodiscard]] const std::string& data_hash() const;
  [[nodiscard]] Source with_compiler(Source source) const;

  Spec spec_;
  std::string name_;
  int multiprocessors_ = 1;
  std::optional<Nvcc> nvcc_;
  mutable std::optional<ProgramSource> source_;
  mutable std::optional<ProgramSource> reference_source_;
  mutable std::optional<Config> defaults_;
  mutable std::optional<HeaderIndex> headers_;
  mutable std::string code_hash_;
  mutable std::string data_hash_;
};

/// Null for a built-in family.
inline const SpecFamily* as_spec(const Family& family) { return dynamic_cast<const SpecFamily*>(&family); }

}  // namespace gtune::spec
