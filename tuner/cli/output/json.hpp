// What `--json` prints. Fields may be added, never removed or renamed.
#pragma once

#include "db/records/json_support.hpp"
#include "tuner/planning/sweep_plan.hpp"
#include "tuner/sweep/report.hpp"

namespace gtune {

/// Indented, and with bytes that are not UTF-8 replaced.
std::string text_of(const Json& json);

/// Null for an empty string, or for an id or a number that is 0.
template <class T>
Json null_if_unset(const T& value) {
  return value == T{} ? Json{} : Json(value);
}

/// An entry of `best`.
Json trial_json(const DeviceInfo& device, const Trial& trial);
/// `energy_j` and `frame_energy_j`.
Json energy_json(const Trial& trial, std::optional<double> energy_j);

std::string sweep_json(const SweepReport& report);
/// The first GPU's, with the counts and winners of all, and each one's own in `cards`.
std::string sweeps_json(const std::vector<SweepReport>& reports);
std::string dry_run_json(const DryRun& dry_run);

}  // namespace gtune
