#pragma once

#include <optional>

#include "db/records/trace.hpp"
#include "db/records/trial.hpp"

// A trial's timeline and split as rows. The caller holds the transaction.
namespace gtune {

class Connection;

void replace_trace(Connection& connection, TrialId trial, const Trace& trace, const Split& split);
std::optional<Trace> select_trace(Connection& connection, TrialId trial);
std::optional<Split> select_split(Connection& connection, TrialId trial);

}  // namespace gtune
