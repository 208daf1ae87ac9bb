#include <set>
#include <unordered_map>

#include "common/hash.hpp"
#include "db/rows.hpp"
#include "db/run_options.hpp"
#include "db/user_families.hpp"

namespace gtune {
namespace {

/// Selects each trial's id, its run, and the values that identify the trial in any file. The number in NAME-2
/// is left out, because each database numbers its own families.
constexpr const char* kIdentities = R"sql(
  SELECT t.id, t.run_id,
         json_array(t.key, t.measured_at, t.config, t.stage, t.status, t.median_us, t.low_us, t.high_us,
                    rtrim(w.family, '-0123456789'), w.width, w.height, w.axes, w.precision, w.batch, w.settings, d.uuid, m.name)
  FROM trials t CROSS JOIN workloads w ON w.id = t.workload_id
       CROSS JOIN devices d ON d.id = t.device_id CROSS JOIN models m ON m.id = d.model_id
  ORDER BY t.id)sql";

class Merge {
 public:
  Merge(Connection& source, Connection& target)
      : source_{source}, target_{target}, user_names_{match_user_families(source, target)} {}

  Merged run() {
    runs();
    trials();
    extras();
    winners();
    withdraw_all_refuted(target_);
    peaks();
    return merged_;
  }

 private:
  DeviceId device(DeviceId of_source) {
    return find_or_insert_device(target_, select_device(source_, of_source));
  }

  template <class Id>
  static Id counterpart(const std::unordered_map<Id, Id>& known, Id of_source) {
    const auto found = known.find(of_source);
    if (found == known.end()) throw DamagedRow{"a run or a trial is missing"};
    return found->second;
  }

  void runs() {
    // Runs that are identical, including their start time in seconds, are paired in order.
    std::map<std::tuple<DeviceId, std::string, std::string>, std::int64_t> seen;
    Query rows = source_.query(
        "SELECT id, device_id, family, command, objective, started_at, finished_at, options FROM runs ORDER "
        "BY id");
    while (rows.next_row()) {
      const auto own = rows.take<RunId>();
      const DeviceId gpu = device(rows.take<DeviceId>());
      Run run;
      std::optional<std::string> finished_at;
      rows.read(run.family, run.command, run.objective, run.started_at, finished_at);
      run.options = options_from_column(rows.take<std::string>(), run.command);
      if (user_names_.contains(run.family)) run.family = user_names_.at(run.family);
      std::optional<RunId> id = target_.find<RunId>(
          "SELECT id FROM runs WHERE (device_id, command, started_at) = (?, ?, ?) ORDER BY id LIMIT 1 OFFSET "
          "?",
          gpu, run.command, run.started_at, seen[{gpu, run.command, run.started_at}]++);
      if (id && target_.find<std::string>("SELECT finished_at FROM runs WHERE id = ?", *id))
        known_runs_.insert(*id);
      if (!id) {
        id = insert_run(target_, gpu, run);
        if (const auto profile = select_profile(source_, own))
          insert_profile(target_, *id, *profile, select_split(source_, own).value());
      }
      target_.execute("UPDATE runs SET finished_at = ? WHERE id = ? AND finished_at IS NULL", finished_at,
                      *id);
      runs_[own] = *id;
    }
  }

  void trials() {
    std::unordered_map<std::string, TrialId> present;
    for (Query rows = target_.query(kIdentities); rows.next_row();) {
      const auto id = rows.take<TrialId>();
      rows.take<RunId>();
      present.emplace(hash_text(rows.take<std::string>()), id);
    }
    for (Query rows = source_.query(kIdentities); rows.next_row();) {
      const auto own = rows.take<TrialId>();
      const RunId run = counterpart(runs_, rows.take<RunId>());
      const auto [entry, is_new] = present.try_emplace(hash_text(rows.take<std::string>()));
      auto [gpu, trial] = select_trial(source_, own).value();
      if (user_names_.contains(trial.workload.family))
        rename_family(trial, user_names_.at(trial.workload.family));
      if (is_new) entry->second = insert_trial(target_, run, find_or_insert_device(target_, gpu), trial);
      trials_[own] = entry->second;
      ++merged_.trials;
      merged_.added += is_new ? 1 : 0;
      merged_.failed += trial.result.status != Status::kOk ? 1 : 0;
    }
  }

  /// The first column of each row is a trial. Calls `copy` with the trial's id in the target, its id in the
  /// source, and the row.
  template <class Copy>
  void for_each_trial(const char* sql, const Copy& copy) {
    for (Query rows = source_.query(sql); rows.next_row();) {
      const auto own = rows.take<TrialId>();
      copy(counterpart(trials_, own), own, rows);
    }
  }

  void extras() {
    for_each_trial("SELECT trial_id, run_id, role FROM run_trials",
                   [&](TrialId id, TrialId /*own*/, Query& row) {
                     const RunId run = counterpart(runs_, row.take<RunId>());
                     target_.insert("INSERT OR IGNORE INTO run_trials (run_id, trial_id, role)", run, id,
                                    row.take<std::string>());
                   });
    for_each_trial("SELECT trial_id, elapsed_s FROM moments", [&](TrialId id, TrialId /*own*/, Query& row) {
      target_.insert("INSERT OR IGNORE INTO moments (trial_id, elapsed_s)", id, row.take<double>());
    });
    for_each_trial("SELECT trial_id, joules FROM energies", [&](TrialId id, TrialId /*own*/, Query& row) {
      target_.insert("INSERT OR IGNORE INTO energies (trial_id, joules)", id, row.take<double>());
    });
    for_each_trial("SELECT trial_id FROM traces", [&](TrialId id, TrialId own, Query& /*row*/) {
      if (!select_split(target_, id))
        replace_trace(target_, id, select_trace(source_, own).value(), select_split(source_, own).value());
    });
    for_each_trial("SELECT trial_id FROM counter_reports WHERE trial_id IS NOT NULL",
                   [&](TrialId id, TrialId own, Query& /*row*/) {
                     const CounterReport report = select_counters(source_, {.trial = own}).value();
                     const std::optional<CounterReport> held = select_counters(target_, {.trial = id});
                     if (!held || (!held->unavailable.empty() && report.unavailable.empty()))
                       replace_counters(target_, {.trial = id}, report);
                   });
    for (const auto& [family, file] : select_user_files(source_)) {
      target_.insert("INSERT OR IGNORE INTO spec_files (family, file)", user_names_.at(family),
                     file.string());
    }
  }

  /// Either sweep may have searched only part of the space. So the faster winner is kept if the times are
  /// comparable, and otherwise the later winner.
  void winners() {
    constexpr const char* kWinners = "SELECT trial_id, run_id, caller_memory, basis FROM winners";
    for_each_trial(kWinners, [&](TrialId id, TrialId /*own*/, Query& row) {
      const RunId run = counterpart(runs_, row.take<RunId>());
      if (known_runs_.contains(run)) return;
      const auto memory = row.take<CallerMemory>();
      target_.execute(
          R"sql(INSERT INTO winners (model_id, workload_id, caller_memory, trial_id, run_id, basis, cache, by_energy)
                SELECT d.model_id, t.workload_id, ?3, t.id, ?2, ?4, t.cache, r.objective = 'energy' AND m.kind = 'gpu'
                FROM trials t JOIN devices d ON d.id = t.device_id JOIN models m ON m.id = d.model_id, runs r
                WHERE t.id = ?1 AND r.id = ?2 AND t.status = 'ok'
                ON CONFLICT DO UPDATE SET trial_id = ?1, run_id = ?2, basis = ?4
                WHERE (SELECT iif(?4 = winners.basis, '', r.started_at), -t.median_us, t.config
                       FROM runs r, trials t WHERE r.id = ?2 AND t.id = ?1) >
                      (SELECT iif(?4 = winners.basis, '', r.started_at), -t.median_us, t.config
                       FROM runs r, trials t WHERE r.id = winners.run_id AND t.id = winners.trial_id))sql",
          id, run, memory, row.take<std::string>());
    });
  }

  /// A measured peak is the best that was reached: the least time, or the highest rate.
  void peaks() {
    Query rows = source_.query(
        "SELECT kind, m.name, processors, memory_bytes, driver, host, l.name, value FROM limits l JOIN "
        "models m ON m.id = model_id");
    while (rows.next_row()) {
      DeviceInfo gpu;
      std::string name;
      double value = 0;
      rows.read(gpu.kind, gpu.name, gpu.processors, gpu.memory_bytes, gpu.driver, gpu.host, name, value);
      target_.execute(
          R"sql(INSERT INTO limits (model_id, driver, host, name, value) VALUES (?, ?, ?, ?, ?) ON CONFLICT DO UPDATE
                SET value = iif(name GLOB '*_us', min(value, excluded.value), max(value, excluded.value)))sql",
          find_or_insert_model(target_, gpu), gpu.driver, gpu.host, name, value);
    }
  }

  Connection& source_;
  Connection& target_;
  std::map<std::string, std::string> user_names_;
  std::unordered_map<RunId, RunId> runs_;  ///< Maps a run's id in the source to its id in the target.
  std::unordered_map<TrialId, TrialId> trials_;
  /// The winners of these runs were entered before, and may have been replaced on purpose.
  std::set<RunId> known_runs_;
  Merged merged_;
};

}  // namespace

Merged Store::merge(const Store& source) {
  Connection& from = *source.connection_;
  const auto merge_rows = [&] {
    try {
      return Merge{from, *connection_}.run();
    } catch (const DamagedRow& error) {
      from.refuse(std::string{"it is damaged ("} + error.what() + ")");
    }
  };
  // With this nesting, an SQLite error such as a full disk names the file that is being written.
  return from.read([&] { return connection_->write(merge_rows); });
}

}  // namespace gtune
