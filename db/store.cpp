#include "db/store.hpp"

#include <algorithm>

#include "db/connection.hpp"
#include "db/files.hpp"
#include "db/records/clock.hpp"
#include "db/schema.hpp"
#include "db/trace_rows.hpp"
#include "db/trial_rows.hpp"
#include "db/winner_order.hpp"

namespace gtune {
namespace {

namespace fs = std::filesystem;

/// Refuses a name that is taken by anything but a file.
bool database_exists(const fs::path& file) {
  if (file.empty()) refuse_database(file, "the name is empty");
  std::error_code error;
  const fs::file_status status = fs::status(file, error);
  if (!fs::status_known(status)) refuse_database(file, error.message());
  if (fs::is_directory(status) || !file.has_filename())
    refuse_database(file, "it is a folder; name a file in it");
  if (fs::is_other(status)) refuse_database(file, "it is not a regular file");
  return fs::exists(status);
}

void nominate(Connection& connection, RunId run, const Nomination& nomination) {
  const Trial trial = select_trial(connection, nomination.trial);
  if (trial.result.status != Status::kOk) throw std::invalid_argument{"a failed trial cannot be a winner"};
  connection.execute(
      R"sql(INSERT INTO winners (model_id, workload_id, caller_memory, trial_id, run_id, basis)
            SELECT d.model_id, t.workload_id, ?2, t.id, ?3, ?4
            FROM trials t JOIN devices d ON d.id = t.device_id WHERE t.id = ?1
            ON CONFLICT DO UPDATE SET trial_id = ?1, run_id = ?3, basis = ?4
            WHERE NOT ?5 OR winners.basis <> ?4
                  OR ?6 < (SELECT median_us FROM trials WHERE id = winners.trial_id))sql",
      trial.id, caller_memory(memory_mode(trial.config)), run, nomination.basis, nomination.partial,
      trial.result.timing.median_us);
}

}  // namespace

Store Store::open_for_writing(const fs::path& file) {
  if (!database_exists(file)) {
    std::error_code error;
    fs::create_directories(fs::absolute(file).parent_path(), error);
    if (error) refuse_database(file, "its folder cannot be created (" + error.message() + ")");
  }
  check_file_writable(file);
  auto connection = std::make_unique<Connection>(file, Connection::Open::kOrCreate);
  if (schema_version(*connection) > 0) check_integrity(*connection);
  migrate(*connection);
  connection->configure("PRAGMA foreign_keys = ON");
  connection->use_fast_journal();
  return Store{std::move(connection)};
}

Store Store::open_for_reading(const fs::path& file) {
  if (!database_exists(file)) refuse_database(file, "it does not exist; `gtune sweep` creates it");
  auto connection = std::make_unique<Connection>(file, Connection::Open::kExisting);
  if (schema_version(*connection) == 0)
    connection = std::make_unique<Connection>(file, Connection::Open::kInMemory);
  migrate(*connection);
  connection->configure("PRAGMA query_only = ON");
  return Store{std::move(connection)};
}

Store::Store(std::unique_ptr<Connection> connection) : connection_{std::move(connection)} {}
Store::Store(Store&&) noexcept = default;
Store& Store::operator=(Store&&) noexcept = default;
Store::~Store() = default;

RunId Store::begin_run(const Run& run) {
  RunId id{};
  connection_->write([&] {
    id = connection_->insert<RunId>(
        "INSERT INTO runs (device_id, family, command, objective, started_at) VALUES (?, ?, ?, ?, ?)",
        find_or_insert_device(*connection_, run.device), run.family, run.command, run.objective,
        run.started_at);
  });
  return id;
}

void Store::enter_winners(RunId run, const std::vector<Nomination>& nominations) {
  connection_->write([&] {
    for (const Nomination& nomination : nominations) nominate(*connection_, run, nomination);
  });
}

void Store::finish_run(RunId run, const std::vector<std::pair<TrialId, Role>>& used,
                       const std::vector<Nomination>& nominations) {
  connection_->write([&] {
    connection_->execute("UPDATE runs SET finished_at = ? WHERE id = ?", utc_now(), run);
    for (const auto& [trial, role] : used) {
      connection_->execute("INSERT OR IGNORE INTO run_trials (run_id, trial_id, role) VALUES (?, ?, ?)", run,
                           trial, role);
    }
    for (const Nomination& nomination : nominations) nominate(*connection_, run, nomination);
  });
}

RunId Store::first_attempt(RunId run) const {
  std::optional<RunId> first;
  connection_->read([&] {
    first = connection_->find<RunId>(
        R"sql(WITH earlier AS (SELECT id, finished_at FROM runs
                               WHERE id < ?1 AND command = (SELECT command FROM runs WHERE id = ?1))
              SELECT min(id) FROM earlier
              WHERE id > (SELECT coalesce(max(id), 0) FROM earlier WHERE finished_at IS NOT NULL))sql",
        run);
  });
  return first.value_or(run);
}

void Store::save_limits(const DeviceInfo& device, const Limits& limits) {
  connection_->write([&] {
    const ModelId model = find_or_insert_model(*connection_, device);
    connection_->execute("DELETE FROM limits WHERE (model_id, driver, host) = (?, ?, ?)", model,
                         device.driver, device.host);
    for (const auto& [limit, value] : limits) {
      connection_->execute("INSERT INTO limits (model_id, driver, host, name, value) VALUES (?, ?, ?, ?, ?)",
                           model, device.driver, device.host, limit, value);
    }
  });
}

std::optional<Limits> Store::limits(const DeviceInfo& device) const {
  Limits limits;
  connection_->read([&] {
    Query rows =
        connection_->query("SELECT name, value FROM limits WHERE (model_id, driver, host) = (?, ?, ?)",
                           find_model(*connection_, device), device.driver, device.host);
    while (rows.next_row()) rows.read(limits[rows.take<std::string>()]);
  });
  if (limits.empty()) return std::nullopt;
  return limits;
}

TrialId Store::add_trial(RunId run, const DeviceInfo& device, const Trial& trial) {
  TrialId id{};
  connection_->write(
      [&] { id = insert_trial(*connection_, run, find_or_insert_device(*connection_, device), trial); });
  return id;
}

std::optional<Trial> Store::find_trial(const std::string& key, RunId since) const {
  std::optional<Trial> trial;
  connection_->read([&] { trial = select_latest_trial(*connection_, key, since); });
  return trial;
}

void Store::save_trace(TrialId trial, const Trace& trace, const Split& split) {
  connection_->write([&] { replace_trace(*connection_, trial, trace, split); });
}

std::optional<Trace> Store::trace(TrialId trial) const {
  std::optional<Trace> trace;
  connection_->read([&] { trace = select_trace(*connection_, trial); });
  return trace;
}

std::optional<Split> Store::split(TrialId trial) const {
  std::optional<Split> split;
  connection_->read([&] { split = select_split(*connection_, trial); });
  return split;
}

std::vector<Winner> Store::winners(const std::optional<std::string>& family) const {
  std::vector<Winner> winners;
  connection_->read([&] { winners = select_winners(*connection_, family); });
  std::sort(winners.begin(), winners.end(), comes_before);
  return winners;
}

std::vector<DeviceTrial> Store::trials(const std::string& family) const {
  std::vector<DeviceTrial> trials;
  connection_->read([&] { trials = select_family_trials(*connection_, family); });
  return trials;
}

}  // namespace gtune
