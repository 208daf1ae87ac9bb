#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "db/records/run.hpp"

// Trials, and the devices and workloads that they share, as rows. The caller holds the transaction.
namespace gtune {

class Connection;

enum class ModelId : std::int64_t {};
enum class DeviceId : std::int64_t {};

std::optional<ModelId> find_model(Connection& connection, const DeviceInfo& device);
ModelId find_or_insert_model(Connection& connection, const DeviceInfo& device);
DeviceId find_or_insert_device(Connection& connection, const DeviceInfo& device);

TrialId insert_trial(Connection& connection, RunId run, DeviceId device, const Trial& trial);

/// Throws std::out_of_range if there is no such trial.
Trial select_trial(Connection& connection, TrialId id);
std::optional<Trial> select_latest_trial(Connection& connection, const std::string& key, RunId since);
std::vector<DeviceTrial> select_family_trials(Connection& connection, const std::string& family);
/// In no particular order.
std::vector<Winner> select_winners(Connection& connection, const std::optional<std::string>& family);

}  // namespace gtune
