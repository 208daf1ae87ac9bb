#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "db/records/run.hpp"

// Trials, and the runs, devices and workloads that they share, as rows. The caller holds the transaction.
namespace gtune {

class Connection;

enum class ModelId : std::int64_t {};
enum class DeviceId : std::int64_t {};

std::optional<ModelId> find_model(Connection& connection, const DeviceInfo& device);
ModelId find_or_insert_model(Connection& connection, const DeviceInfo& device);
DeviceId find_or_insert_device(Connection& connection, const DeviceInfo& device);
DeviceInfo select_device(Connection& connection, DeviceId id);

RunId insert_run(Connection& connection, DeviceId device, const Run& run);
TrialId insert_trial(Connection& connection, RunId run, DeviceId device, const Trial& trial);
void replace_verification(Connection& connection, TrialId id, const Verification& verification);

std::optional<DeviceTrial> select_trial(Connection& connection, TrialId id);
std::optional<Trial> select_latest_trial(Connection& connection, const std::string& key, RunId since);
std::vector<DeviceTrial> select_family_trials(Connection& connection, const std::string& family);
/// Returns the trials that the run measured, used or stored as winners.
std::vector<DeviceTrial> select_run_trials(Connection& connection, RunId run);
/// Returns wrong results and crashes, except those with a transient cause, in no particular order.
std::vector<DeviceTrial> select_failures(Connection& connection, const std::optional<std::string>& family);
/// Returns winners of every kind, in no particular order.
std::vector<Winner> select_winners(Connection& connection, const std::optional<std::string>& family);

}  // namespace gtune
