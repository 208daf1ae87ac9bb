// What `--json` prints. Fields may be added, never removed or renamed.
#pragma once

#include <string>
#include <vector>

#include "db/records/json.hpp"
#include "kernels/family.hpp"
#include "tuner/apply/applier.hpp"
#include "tuner/devices/doctor.hpp"
#include "tuner/images/numbers.hpp"
#include "tuner/planning/dry_run.hpp"
#include "tuner/sweep/report.hpp"

namespace gtune {

/// Indented, and with bytes that are not UTF-8 replaced.
std::string text_of(const Json& json);

/// An entry of `best`.
Json trial_json(const DeviceInfo& device, const Trial& trial);
/// `energy_j` and `frame_energy_j`.
Json energy_json(const Trial& trial, std::optional<double> energy_j);

std::string sweep_json(const SweepReport& report);
/// The first GPU's, with the counts and winners of all, and each one's own in `cards`.
std::string sweeps_json(const std::vector<SweepReport>& reports);
std::string dry_run_json(const DryRun& dry_run);
std::string best_json(const std::vector<Winner>& winners, const std::map<TrialId, double>& energies_j);
std::string list_json(const std::vector<DeviceInfo>& devices, const Families& families);
std::string family_json(const Family& family, const Space& space, const std::vector<Parameter>& pipeline);
std::string doctor_json(const std::vector<Checkup>& checkups);
std::string export_json(const std::string& output, std::string_view format, std::size_t rows);
/// `numbers` is null unless they are printed.
std::string apply_json(const std::vector<std::string>& outputs, const Applier& applier, std::int64_t images,
                       const Numbers* numbers = nullptr);

}  // namespace gtune
