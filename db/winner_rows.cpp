#include <algorithm>

#include "db/refutation.hpp"
#include "db/rows.hpp"
#include "db/winner_order.hpp"

namespace gtune {
namespace {

constexpr int kFirstSchemaThatWithdraws = 4;

/// The kinds follow from the trials and the runs, so a file of an older schema has them too.
std::multimap<TrialId, WinnerKind> select_kinds(Connection& connection) {
  std::multimap<TrialId, WinnerKind> kinds;
  Query rows = connection.query(
      R"sql(SELECT t.id, t.cache, r.objective = 'energy' AND m.kind = 'gpu'
            FROM winners w CROSS JOIN trials t ON t.id = w.trial_id CROSS JOIN runs r ON r.id = w.run_id
                 CROSS JOIN models m ON m.id = w.model_id)sql");
  while (rows.next_row()) {
    WinnerKind& kind = kinds.emplace(rows.take<TrialId>(), WinnerKind{})->second;
    rows.read(kind.cache, kind.by_energy);
  }
  return kinds;
}

void withdraw(Connection& connection, TrialId winner) {
  connection.execute("DELETE FROM winners WHERE trial_id = ?", winner);
}

void withdraw_refuted(Connection& connection, const std::vector<Winner>& winners,
                      const DeviceTrial& failure) {
  bool refutes_any = false;
  for (const Winner& winner : winners) {
    if (!refutes(failure, winner)) continue;
    withdraw(connection, winner.trial.id);
    refutes_any = true;
  }
  if (refutes_any) overturn_trials(connection, failure);
}

}  // namespace

void nominate(Connection& connection, RunId run, const Nomination& nomination) {
  const std::optional<DeviceTrial> found = select_trial(connection, nomination.trial);
  if (!found) throw std::out_of_range{"the nominated trial is not stored"};
  const Trial& trial = found->trial;
  if (trial.result.status != Status::kOk) throw std::invalid_argument{"a failed trial cannot be a winner"};
  connection.execute(
      R"sql(INSERT INTO winners (model_id, workload_id, caller_memory, trial_id, run_id, basis, is_partial, cache, by_energy)
            SELECT d.model_id, t.workload_id, ?2, t.id, ?3, ?4, ?5, t.cache,
                   ?7 AND (SELECT objective FROM runs WHERE id = ?3) = 'energy'
            FROM trials t JOIN devices d ON d.id = t.device_id WHERE t.id = ?1
            ON CONFLICT DO UPDATE SET trial_id = ?1, run_id = ?3, basis = ?4, is_partial = ?5
            WHERE NOT ?5 OR winners.basis <> ?4
                  OR ?6 < (SELECT median_us FROM trials WHERE id = winners.trial_id))sql",
      trial.id, caller_memory(memory_mode(trial.config)), run, nomination.basis, nomination.partial,
      trial.result.timing.median_us, found->device.kind == DeviceKind::kGpu);
}

std::vector<Winner> select_winners_of_kind(Connection& connection, const std::optional<std::string>& family,
                                           WinnerKind kind, bool or_any_other) {
  const std::multimap<TrialId, WinnerKind> kinds = select_kinds(connection);
  const auto distance = [&](const Winner& winner) {
    std::pair least{true, true};
    for (auto [own, end] = kinds.equal_range(winner.trial.id); own != end; ++own)
      least = std::min(least, {own->second.by_energy != kind.by_energy, own->second.cache != kind.cache});
    return least;
  };
  std::vector<Winner> winners = select_winners(connection, family);
  // A file of an older schema may hold invalidated winners, and two winners for a model whose reported memory
  // size changed.
  if (connection.find<int>("PRAGMA user_version") < kFirstSchemaThatWithdraws) {
    erase_refuted(winners, select_failures(connection, family));
  } else {
    for (Winner& winner : winners) {
      winner.trial.may_not_be_fastest = !connection.find<int>(
          "SELECT 1 FROM winners WHERE trial_id = ? AND NOT is_partial AND NOT by_energy", winner.trial.id);
    }
  }
  std::ranges::sort(winners, [&](const Winner& a, const Winner& b) {
    return std::tuple{distance(a), b.trial.measured_at, b.trial.id} <
           std::tuple{distance(b), a.trial.measured_at, a.trial.id};
  });
  if (!or_any_other)
    std::erase_if(winners, [&](const Winner& winner) { return distance(winner) != std::pair{false, false}; });
  return first_in_each_place(std::move(winners));
}

void withdraw_refuted_by(Connection& connection, const DeviceTrial& failure) {
  if (is_failure(failure.trial))
    withdraw_refuted(connection, select_winners(connection, failure.trial.workload.family), failure);
}

void withdraw_all_refuted(Connection& connection) {
  const std::vector<Winner> winners = select_winners(connection, {});
  for (const DeviceTrial& failure : select_failures(connection, {}))
    withdraw_refuted(connection, winners, failure);
}

void Store::withdraw_winners(const DeviceInfo& device, const Workload& workload) {
  connection_->write([&] {
    for (const Winner& winner : select_winners(*connection_, workload.family)) {
      if (winner.trial.workload == workload && model_key(winner.device) == model_key(device))
        withdraw(*connection_, winner.trial.id);
    }
  });
}

void overturn_trials(Connection& connection, const DeviceTrial& failure) {
  const Trial& failed = failure.trial;
  const std::string prefix{key_prefix_of(failed)};
  std::vector<TrialId> passed;
  for (Query rows = connection.query(
           R"sql(SELECT id FROM trials WHERE status = 'ok' AND key >= ?2 AND key < ?2 || 'g'
                 AND workload_id = (SELECT workload_id FROM trials WHERE id = ?1)
                 AND device_id IN (SELECT id FROM devices WHERE model_id = ?3))sql",
           failed.id, prefix.empty() ? failed.key : prefix, find_model(connection, failure.device));
       rows.next_row();)
    passed.push_back(rows.take<TrialId>());
  for (const TrialId id : passed) {
    const Trial trial = select_trial(connection, id).value().trial;
    if (!shares_the_fault(trial.config, failed) || trial.verification.headers != failed.verification.headers)
      continue;
    withdraw(connection, id);
    connection.execute("DELETE FROM samples WHERE trial_id = ?", id);
    connection.execute(
        R"sql(UPDATE trials SET status = ?, reason = ?, cause = ?, measured_at = ?, median_us = 0, low_us = 0, high_us = 0
              WHERE id = ?)sql",
        failed.result.status, failed.result.reason, failed.result.cause, failed.measured_at, id);
  }
}

}  // namespace gtune
