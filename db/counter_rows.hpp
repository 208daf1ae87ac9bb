#pragma once

#include <cstdint>
#include <optional>

#include "db/records/launch.hpp"
#include "db/records/run.hpp"

// Hardware counters and launch shapes as rows. The caller holds the transaction.
namespace gtune {

class Connection;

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

}  // namespace gtune
