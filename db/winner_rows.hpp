// The table of winners. The caller holds the transaction.
#pragma once

#include "db/store.hpp"

namespace gtune {

class Connection;

void nominate(Connection& connection, RunId run, const Nomination& nomination);

/// Returns one winner for each place, in the order of Store::winners. Winners of another kind count only if
/// `or_any_other` is set.
std::vector<Winner> select_winners_of_kind(Connection& connection, const std::optional<std::string>& family,
                                           WinnerKind kind, bool or_any_other);

/// Withdraws the winners that this stored trial invalidates, and gives their trials its status.
void withdraw_refuted_by(Connection& connection, const DeviceTrial& failure);
/// Like `withdraw_refuted_by`, for every stored failure.
void withdraw_all_refuted(Connection& connection);

void withdraw_winners(Connection& connection, const DeviceInfo& device, const Workload& workload);

/// Gives the failure's status to every trial that ran the same code on the same workload and passed, so that
/// no sweep reuses those trials and no finding recommends them.
void overturn_trials(Connection& connection, const DeviceTrial& failure);

}  // namespace gtune
