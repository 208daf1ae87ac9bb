// Records as rows, for the Store and for merging. The caller holds the transaction.
#pragma once

#include <fmt/core.h>

#include "db/connection.hpp"
#include "db/store.hpp"

namespace gtune {

/// Returns the id of the row with these values, which is added if it is missing.
template <class Id, class... Fields>
Id find_or_insert(Connection& connection, std::string_view table, std::string_view columns,
                  const Fields&... fields) {
  const auto found = connection.find<Id>(
      fmt::format("SELECT id FROM {} WHERE ({}) = ({})", table, columns, placeholders_for(columns)),
      fields...);
  return found ? *found
               : connection.insert<Id>(fmt::format("INSERT INTO {} ({})", table, columns), fields...);
}

// Trials, and the runs, devices and workloads that they share.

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

// Hardware counters and launch shapes.

enum class ShapeId : std::int64_t {};

ShapeId find_or_insert_shape(Connection& connection, const LaunchShape& shape);
LaunchShape select_shape(Connection& connection, ShapeId id);

/// The counters belong either to a trial or to a profile.
struct CounterOwner {
  std::optional<TrialId> trial;
  std::optional<RunId> profile;
};

void replace_counters(Connection& connection, CounterOwner owner, const CounterReport& report);
std::optional<CounterReport> select_counters(Connection& connection, CounterOwner owner);

// Traces, profiles and their time breakdowns.

void replace_trace(Connection& connection, TrialId trial, const Trace& trace, const TimeBreakdown& breakdown);
std::optional<Trace> select_trace(Connection& connection, TrialId trial);
std::optional<TimeBreakdown> select_split(Connection& connection, TrialId trial);
std::optional<TimeBreakdown> select_split(Connection& connection, RunId profile);

/// A profile's events are stored in blobs.
void insert_profile(Connection& connection, RunId run, const Profile& profile, const TimeBreakdown& steady);
std::optional<Profile> select_profile(Connection& connection, RunId run);

// Winners.

void nominate(Connection& connection, RunId run, const Nomination& nomination);

/// Returns one winner for each place, in the order of Store::winners. Winners of another kind count only if
/// `or_any_other` is set.
std::vector<Winner> select_winners_of_kind(Connection& connection, const std::optional<std::string>& family,
                                           WinnerKind kind, bool or_any_other);

/// Withdraws the winners that this stored trial invalidates, and gives their trials its status.
void withdraw_refuted_by(Connection& connection, const DeviceTrial& failure);
/// Like `withdraw_refuted_by`, for every stored failure.
void withdraw_all_refuted(Connection& connection);

/// Gives the failure's status to every trial that ran the same code on the same workload and passed, so that
/// no sweep reuses those trials and no finding recommends them.
void overturn_trials(Connection& connection, const DeviceTrial& failure);

}  // namespace gtune
