#pragma once

#include <optional>

#include "db/records/run.hpp"
#include "db/records/trace.hpp"

// A trial's trace and time breakdown as rows. The caller holds the transaction.
namespace gtune {

class Connection;

void replace_trace(Connection& connection, TrialId trial, const Trace& trace, const Split& split);
std::optional<Trace> select_trace(Connection& connection, TrialId trial);
std::optional<Split> select_split(Connection& connection, TrialId trial);
std::optional<Split> select_split(Connection& connection, RunId profile);

}  // namespace gtune
