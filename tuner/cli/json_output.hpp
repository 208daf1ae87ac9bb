// What `--json` prints. Fields may be added, never removed or renamed.
#pragma once

#include <string>
#include <vector>

#include "db/records/json.hpp"
#include "kernels/family.hpp"
#include "tuner/cli/applier.hpp"
#include "tuner/images/numbers.hpp"
#include "tuner/sweep/report.hpp"

namespace gtune {

struct CompiledKernel {
  KernelReport report;
  Status status = Status::kOk;
  std::string log;
};

struct DryRun {
  DeviceInfo device;
  std::int64_t workloads = 0;
  std::int64_t total = 0;
  std::int64_t valid = 0;
  bool is_estimate = false;
  std::optional<std::int64_t> compiles;  ///< A spec's are counted only by compiling them.
  std::map<std::string, std::int64_t> valid_by_variant;
  std::map<std::string, std::int64_t> rejected;
  std::vector<CompiledKernel> kernels;
};

enum class Health : std::uint8_t { kOk, kWarning, kFailed };
constexpr auto names_of(Health /*tag*/) { return names("ok", "warning", "failed"); }

struct Checkup {
  std::string name;
  Health health = Health::kOk;
  std::string detail;  ///< With the fix, where one is needed.
};

/// Indented, and with bytes that are not UTF-8 replaced.
std::string text_of(const Json& json);

/// An entry of `best`.
Json trial_json(const DeviceInfo& device, const Trial& trial);
/// `energy_j` and `frame_energy_j`.
Json energy_json(const Trial& trial, std::optional<double> energy_j);

std::string sweep_json(const SweepReport& report);
/// The first GPU's, with the counts and winners of all, and each one's own in `gpus`.
std::string sweeps_json(const std::vector<SweepReport>& reports);
std::string dry_run_json(const DryRun& dry_run);
std::string best_json(const std::vector<Winner>& winners, const std::map<TrialId, double>& energies_j);
std::string list_json(const std::vector<DeviceInfo>& devices, const Families& families);
std::string family_json(const Family& family, const Space& space, const std::vector<Parameter>& pipeline);
std::string doctor_json(const std::vector<Checkup>& checkups);
std::string export_json(const std::string& output, std::string_view format, std::size_t rows);
/// `numbers` is null unless they are printed.
std::string apply_json(const std::string& output, const Applier& applier, std::int64_t images,
                       const Numbers* numbers);

}  // namespace gtune
