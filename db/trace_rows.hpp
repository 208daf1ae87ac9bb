#pragma once

#include <optional>

#include "db/records/run.hpp"
#include "db/records/trace.hpp"

// Traces, profiles and their time breakdowns as rows. The caller holds the transaction.
namespace gtune {

class Connection;

void replace_trace(Connection& connection, TrialId trial, const Trace& trace, const TimeBreakdown& breakdown);
std::optional<Trace> select_trace(Connection& connection, TrialId trial);
std::optional<TimeBreakdown> select_split(Connection& connection, TrialId trial);
std::optional<TimeBreakdown> select_split(Connection& connection, RunId profile);

/// A profile's events are stored in blobs.
void insert_profile(Connection& connection, RunId run, const Profile& profile, const TimeBreakdown& steady);
std::optional<Profile> select_profile(Connection& connection, RunId run);

}  // namespace gtune
