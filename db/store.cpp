#include "db/store.hpp"

#include <algorithm>

#include "common/clock.hpp"
#include "common/files.hpp"
#include "db/refutation.hpp"
#include "db/rows.hpp"
#include "db/run_options.hpp"
#include "db/schema.hpp"
#include "db/user_families.hpp"

namespace gtune {
namespace {

namespace fs = std::filesystem;

/// Rejects a path that exists but is not a file.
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

void mark_finished(Connection& connection, RunId run) {
  connection.execute("UPDATE runs SET finished_at = ? WHERE id = ?", utc_now(), run);
}

std::vector<std::pair<TrialId, Role>> select_roles(Connection& connection, RunId run) {
  std::vector<std::pair<TrialId, Role>> roles;
  Query rows = connection.query(
      R"sql(SELECT trial_id, role FROM run_trials WHERE run_id = ?1
            UNION SELECT trial_id, 'winner' FROM winners WHERE run_id = ?1 ORDER BY 1, 2)sql",
      run);
  while (rows.next_row()) {
    auto& [trial, role] = roles.emplace_back();
    rows.read(trial, role);
  }
  return roles;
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
  const int version = schema_version(*connection);
  if (version > 0) check_integrity(*connection);
  migrate(*connection);
  if (version > 0 && version < schema_version(*connection))
    connection->write([&] { withdraw_all_refuted(*connection); });
  connection->configure("PRAGMA foreign_keys = ON");
  connection->use_fast_journal();
  return Store{std::move(connection)};
}

Store Store::open_for_reading(const fs::path& file) {
  if (!database_exists(file)) refuse_database(file, "it does not exist; `gtune sweep` creates it");
  auto connection = std::make_unique<Connection>(file, Connection::Open::kExisting);
  if (schema_version(*connection) == 0) {
    connection = std::make_unique<Connection>(file, Connection::Open::kInMemory);
    migrate(*connection);
  }
  stand_in_for_newer_tables(*connection);
  connection->configure("PRAGMA query_only = ON");
  return Store{std::move(connection)};
}

Store Store::in_memory() {
  auto connection = std::make_unique<Connection>(std::filesystem::path{}, Connection::Open::kInMemory);
  migrate(*connection);
  return Store{std::move(connection)};
}

Store::Store(std::unique_ptr<Connection> connection) : connection_{std::move(connection)} {}
Store::Store(Store&&) noexcept = default;
Store& Store::operator=(Store&&) noexcept = default;
Store::~Store() = default;

RunId Store::begin_run(const Run& run) {
  const RunId id = connection_->write(
      [&] { return insert_run(*connection_, find_or_insert_device(*connection_, run.device), run); });
  begun_[id] = std::chrono::steady_clock::now();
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
    mark_finished(*connection_, run);
    for (const auto& [trial, role] : used) {
      connection_->insert("INSERT OR IGNORE INTO run_trials (run_id, trial_id, role)", run, trial, role);
    }
    for (const Nomination& nomination : nominations) nominate(*connection_, run, nomination);
  });
}

RunId Store::first_attempt(RunId run) const {
  constexpr const char* kSql = R"sql(
    WITH attempts AS (SELECT r.*, d.model_id FROM runs r JOIN devices d ON d.id = r.device_id),
         earlier AS (SELECT id, finished_at FROM attempts WHERE id < ?1
                     AND (command, model_id) = (SELECT command, model_id FROM attempts WHERE id = ?1))
    SELECT min(id) FROM earlier
    WHERE id > (SELECT coalesce(max(id), 0) FROM earlier WHERE finished_at IS NOT NULL))sql";
  return connection_->read([&] { return connection_->find<RunId>(kSql, run).value_or(run); });
}

std::vector<StoredRun> Store::runs() const {
  std::vector<StoredRun> runs;
  connection_->read([&] {
    Query rows = connection_->query(
        R"sql(SELECT id, iif(id IN (SELECT run_id FROM profiles), 'profile', 'sweep'), finished_at IS NOT NULL,
                     family, command, objective, started_at, options, device_id
              FROM runs ORDER BY id)sql");
    while (rows.next_row()) {
      auto& [id, kind, run, finished] = runs.emplace_back();
      rows.read(id, kind, finished, run.family, run.command, run.objective, run.started_at);
      run.options = options_from_column(rows.take<std::string>(), run.command);
      run.device = select_device(*connection_, rows.take<DeviceId>());
    }
  });
  return runs;
}

std::vector<RunTrial> Store::run_trials(RunId run) const {
  std::vector<RunTrial> trials;
  connection_->read([&] {
    std::map<TrialId, std::vector<Role>> roles;
    for (const auto& [trial, role] : select_roles(*connection_, run)) roles[trial].push_back(role);
    for (auto& [device, trial] : select_run_trials(*connection_, run)) {
      std::vector<Role>& of_trial = roles[trial.id];
      std::ranges::sort(of_trial);
      trials.push_back({std::move(device), std::move(trial), std::move(of_trial)});
    }
  });
  return trials;
}

std::vector<std::pair<TrialId, Role>> Store::roles(RunId run) const {
  return connection_->read([&] { return select_roles(*connection_, run); });
}

void Store::save_user_file(const std::string& family, const fs::path& file) {
  connection_->write(
      [&] { connection_->insert("REPLACE INTO spec_files (family, file)", family, file.string()); });
}

std::map<std::string, fs::path> Store::user_files() const {
  return connection_->read([&] { return select_user_files(*connection_); });
}

void Store::save_peaks(const DeviceInfo& device, const Peaks& peaks) {
  connection_->write([&] {
    const ModelId model = find_or_insert_model(*connection_, device);
    connection_->execute("DELETE FROM limits WHERE (model_id, driver, host) = (?, ?, ?)", model,
                         device.driver, device.host);
    for (const auto& [limit, value] : peaks) {
      connection_->insert("INSERT INTO limits (model_id, driver, host, name, value)", model, device.driver,
                          device.host, limit, value);
    }
  });
}

std::optional<Peaks> Store::peaks(const DeviceInfo& device) const {
  Peaks peaks;
  connection_->read([&] {
    Query rows =
        connection_->query("SELECT name, value FROM limits WHERE (model_id, driver, host) = (?, ?, ?)",
                           find_model(*connection_, device), device.driver, device.host);
    while (rows.next_row()) rows.read(peaks[rows.take<std::string>()]);
  });
  // The peaks are used as divisors, and a rate of 0 means that it was not measured.
  std::erase_if(peaks, [](const auto& limit) { return !std::isfinite(limit.second) || limit.second <= 0; });
  if (peaks.empty()) return std::nullopt;
  return peaks;
}

TrialId Store::add_trial(RunId run, const DeviceInfo& device, const Trial& trial) {
  TrialId id{};
  connection_->write([&] {
    id = insert_trial(*connection_, run, find_or_insert_device(*connection_, device), trial);
    if (is_failure(trial)) withdraw_refuted_by(*connection_, select_trial(*connection_, id).value());
    if (!begun_.contains(run)) return;
    const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - begun_.at(run);
    connection_->insert("INSERT INTO moments (trial_id, elapsed_s)", id, elapsed.count());
  });
  return id;
}

void Store::add_trials(RunId run, const DeviceInfo& device, const std::vector<Trial*>& trials) {
  connection_->write([&] {
    const DeviceId stored = find_or_insert_device(*connection_, device);
    for (Trial* trial : trials) trial->id = insert_trial(*connection_, run, stored, *trial);
  });
}

void Store::overturn(const DeviceTrial& failure) {
  connection_->write([&] {
    overturn_trials(*connection_, failure);
    withdraw_refuted_by(*connection_, failure);
  });
}

void Store::save_verification(TrialId trial, const Verification& verification) {
  connection_->write([&] { replace_verification(*connection_, trial, verification); });
}

std::vector<DeviceTrial> Store::failures(const std::optional<std::string>& family) const {
  std::vector<DeviceTrial> failures =
      connection_->read([&] { return select_failures(*connection_, family); });
  std::ranges::sort(failures, {}, [](const DeviceTrial& failure) { return failure.trial.id; });
  return failures;
}

std::optional<Trial> Store::find_trial(const std::string& key, RunId since) const {
  return connection_->read([&] { return select_latest_trial(*connection_, key, since); });
}

std::optional<DeviceTrial> Store::trial(TrialId id) const {
  return connection_->read([&] { return select_trial(*connection_, id); });
}

RunId Store::run_of(TrialId id) const {
  return connection_->read(
      [&] { return connection_->find<RunId>("SELECT run_id FROM trials WHERE id = ?", id).value(); });
}

void Store::save_trace(TrialId trial, const Trace& trace, const TimeBreakdown& breakdown) {
  connection_->write([&] { replace_trace(*connection_, trial, trace, breakdown); });
}

std::optional<Trace> Store::trace(TrialId trial) const {
  return connection_->read([&] { return select_trace(*connection_, trial); });
}

std::optional<TimeBreakdown> Store::split(TrialId trial) const {
  return connection_->read([&] { return select_split(*connection_, trial); });
}

void Store::save_counters(TrialId trial, const CounterReport& report) {
  connection_->write([&] { replace_counters(*connection_, {.trial = trial}, report); });
}

std::optional<CounterReport> Store::counters(TrialId trial) const {
  return connection_->read([&] { return select_counters(*connection_, {.trial = trial}); });
}

void Store::save_energy(TrialId trial, double joules) {
  connection_->write([&] { connection_->insert("REPLACE INTO energies (trial_id, joules)", trial, joules); });
}

std::optional<double> Store::energy(TrialId trial) const {
  return connection_->read(
      [&] { return connection_->find<double>("SELECT joules FROM energies WHERE trial_id = ?", trial); });
}

RunId Store::save_profile(const Run& run, const Profile& profile, const TimeBreakdown& steady) {
  return connection_->write([&] {
    const RunId id = insert_run(*connection_, find_or_insert_device(*connection_, run.device), run);
    insert_profile(*connection_, id, profile, steady);
    mark_finished(*connection_, id);
    return id;
  });
}

std::optional<Profile> Store::profile(RunId run) const {
  return connection_->read([&] { return select_profile(*connection_, run); });
}

std::optional<TimeBreakdown> Store::steady_split(RunId run) const {
  return connection_->read([&] { return select_split(*connection_, run); });
}

void Store::check() const { check_integrity(*connection_); }

std::vector<Winner> Store::winners(const std::optional<std::string>& family, WinnerKind preferred) const {
  return connection_->read([&] { return select_winners_of_kind(*connection_, family, preferred, true); });
}

std::optional<std::string> Store::basis_of_winner(TrialId trial) const {
  return connection_->read(
      [&] { return connection_->find<std::string>("SELECT basis FROM winners WHERE trial_id = ?", trial); });
}

std::vector<Winner> Store::winners_of_kind(const std::string& family, WinnerKind kind) const {
  return connection_->read([&] { return select_winners_of_kind(*connection_, family, kind, false); });
}

std::vector<DeviceTrial> Store::trials(const std::string& family) const {
  return connection_->read([&] { return select_family_trials(*connection_, family); });
}

std::map<RunId, std::vector<TrialId>> Store::trials_by_run(const std::string& family) const {
  std::map<RunId, std::vector<TrialId>> trials;
  connection_->read([&] {
    Query rows = connection_->query(
        R"sql(SELECT DISTINCT run_id, trial_id FROM run_trials
              WHERE run_id IN (SELECT id FROM runs WHERE family = ?) ORDER BY 1, 2)sql",
        family);
    while (rows.next_row()) {
      std::vector<TrialId>& of_run = trials[rows.take<RunId>()];
      of_run.push_back(rows.take<TrialId>());
    }
  });
  return trials;
}

}  // namespace gtune
