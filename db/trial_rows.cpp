#include "db/json_column.hpp"
#include "db/rows.hpp"
#include "db/run_options.hpp"

namespace gtune {
namespace {

enum class WorkloadId : std::int64_t {};

/// Empty for an image, whose axes are the columns `width` and `height`.
std::string axes_column(const Size& size) {
  return size.is_known() && !size.is_image() ? json_text(size.axes()) : "";
}

Size read_size(Query& row) {
  const auto width = row.take<std::int64_t>();
  const auto height = row.take<std::int64_t>();
  const auto column = row.take<std::string>();
  if (column.empty()) return width == 0 ? Size{} : Size{width, height};
  std::vector<Axis> axes;
  from_column(column, axes);
  return Size{std::move(axes)};
}

WorkloadId find_or_insert_workload(Connection& connection, const Workload& workload) {
  return find_or_insert<WorkloadId>(
      connection, "workloads", "family, width, height, axes, precision, batch, settings", workload.family,
      workload.size.width(), workload.size.height(), axes_column(workload.size), workload.precision,
      workload.batch, json_text(workload.settings));
}

constexpr const char* kModelColumns = "kind, name, processors, memory_bytes";
constexpr const char* kDeviceColumns =
    "compute_capability, l2_bytes, shared_bytes_per_block, driver, uuid, host";
auto model_fields(auto& device) {
  return std::tie(device.kind, device.name, device.processors, device.memory_bytes);
}
auto device_fields(auto& device) {
  return std::tie(device.compute_capability, device.l2_bytes, device.shared_bytes_per_block, device.driver,
                  device.uuid, device.host);
}

/// The columns of `trials` that hold a field as it is.
constexpr const char* kTrialColumns = R"sql(
  stage, cache, status, reason, median_us, low_us, high_us, calls_per_sample, stop, error, device_bytes,
  input_bytes, output_bytes, operations, sm_clock_mhz, memory_clock_mhz, throttling, compiler, measured_at, cause)sql";
auto trial_fields(auto& trial) {
  auto& result = trial.result;
  auto& timing = result.timing;
  return std::tie(trial.stage, trial.cache, result.status, result.reason, timing.median_us, timing.low_us,
                  timing.high_us, timing.calls_per_sample, timing.stop, result.error, result.device_bytes,
                  trial.work.input_bytes, trial.work.output_bytes, trial.work.operations,
                  result.conditions.sm_clock_mhz, result.conditions.memory_clock_mhz,
                  result.conditions.throttling, trial.compiler, trial.measured_at, result.cause);
}

/// The columns of read_trial, then those of read_device. CROSS JOIN makes SQLite start from `trials`.
std::string select_where(const char* condition) {
  static const std::string kSelect = fmt::format(
      R"sql(SELECT t.id, key, family, width, height, axes, precision, batch, settings, config, kernels, {},
                   (SELECT record FROM verifications WHERE trial_id = t.id), {}, {}
            FROM trials t CROSS JOIN workloads w ON w.id = t.workload_id
                 CROSS JOIN devices d ON d.id = t.device_id CROSS JOIN models m ON m.id = d.model_id WHERE )sql",
      kTrialColumns, kModelColumns, kDeviceColumns);
  return kSelect + condition;
}

Trial read_trial(Connection& connection, Query& row) {
  Trial trial;
  Workload& workload = trial.workload;
  row.read(trial.id, trial.key, workload.family);
  workload.size = read_size(row);
  row.read(workload.precision, workload.batch);
  from_column(row.take<std::string>(), workload.settings);
  from_column(row.take<std::string>(), trial.config);
  from_column(row.take<std::string>(), trial.kernels);
  row.read(trial_fields(trial));
  if (const auto record = row.take<std::optional<std::string>>()) from_column(*record, trial.verification);

  Query samples =
      connection.query("SELECT time_us FROM samples WHERE trial_id = ? ORDER BY position", trial.id);
  while (samples.next_row()) samples.read(trial.result.timing.samples_us.emplace_back());
  return trial;
}

DeviceInfo read_device(Query& row) {
  DeviceInfo device;
  row.read(std::tuple_cat(model_fields(device), device_fields(device)));
  return device;
}

std::vector<DeviceTrial> read_all(Connection& connection, Query&& rows) {
  std::vector<DeviceTrial> trials;
  while (rows.next_row()) {
    Trial trial = read_trial(connection, rows);
    trials.push_back({read_device(rows), std::move(trial)});
  }
  return trials;
}

std::vector<DeviceTrial> with_known_memory(std::vector<DeviceTrial> trials) try {
  for (const DeviceTrial& measured : trials) memory_mode(measured.trial.config);
  return trials;
} catch (const std::invalid_argument& error) {
  throw DamagedRow{error.what()};
}

}  // namespace

std::optional<ModelId> find_model(Connection& connection, const DeviceInfo& device) {
  return connection.find<ModelId>(
      R"sql(SELECT id FROM models WHERE (kind, name, processors) = (?1, ?2, ?3)
                                        AND abs(memory_bytes - ?4) <= max(memory_bytes, ?4) / ?5
            ORDER BY abs(memory_bytes - ?4), id)sql",
      device.kind, device.name, device.processors, device.memory_bytes, NominalMemory::kOnePartIn);
}

ModelId find_or_insert_model(Connection& connection, const DeviceInfo& device) {
  if (const auto found = find_model(connection, device)) return *found;
  return connection.insert<ModelId>(fmt::format("INSERT INTO models ({})", kModelColumns),
                                    model_fields(device));
}

DeviceId find_or_insert_device(Connection& connection, const DeviceInfo& device) {
  return find_or_insert<DeviceId>(connection, "devices", std::string{"model_id, "} + kDeviceColumns,
                                  find_or_insert_model(connection, device), device_fields(device));
}

DeviceInfo select_device(Connection& connection, DeviceId id) {
  Query row = connection.query(
      fmt::format("SELECT {}, {} FROM devices d JOIN models m ON m.id = d.model_id WHERE d.id = ?",
                  kModelColumns, kDeviceColumns),
      id);
  if (!row.next_row()) throw DamagedRow{"a device is missing"};
  return read_device(row);
}

RunId insert_run(Connection& connection, DeviceId device, const Run& run) {
  return connection.insert<RunId>(
      "INSERT INTO runs (device_id, family, command, objective, started_at, options)", device, run.family,
      run.command, run.objective, run.started_at, to_column(run.options));
}

TrialId insert_trial(Connection& connection, RunId run, DeviceId device, const Trial& trial) {
  const auto id = connection.insert<TrialId>(
      fmt::format("INSERT INTO trials (run_id, device_id, workload_id, key, config, kernels, {})",
                  kTrialColumns),
      run, device, find_or_insert_workload(connection, trial.workload),
      trial.key.empty() ? std::nullopt : std::optional{trial.key}, json_text(trial.config),
      json_text(trial.kernels), trial_fields(trial));
  for (std::size_t position = 0; const double time_us : trial.result.timing.samples_us)
    connection.insert("INSERT INTO samples (trial_id, position, time_us)", id, position++, time_us);
  if (trial.verification != Verification{}) replace_verification(connection, id, trial.verification);
  return id;
}

void replace_verification(Connection& connection, TrialId id, const Verification& verification) {
  connection.insert("REPLACE INTO verifications (trial_id, record)", id, json_text(verification));
}

std::optional<DeviceTrial> select_trial(Connection& connection, TrialId id) {
  std::vector<DeviceTrial> found = read_all(connection, connection.query(select_where("t.id = ?"), id));
  if (found.empty()) return std::nullopt;
  return std::move(found.front());
}

std::optional<Trial> select_latest_trial(Connection& connection, const std::string& key, RunId since) {
  Query row = connection.query(
      select_where("t.key = ? AND t.run_id >= ? ORDER BY t.measured_at DESC, t.id DESC LIMIT 1"), key, since);
  if (!row.next_row()) return std::nullopt;
  return read_trial(connection, row);
}

std::vector<DeviceTrial> select_family_trials(Connection& connection, const std::string& family) {
  return read_all(connection, connection.query(select_where("w.family = ? ORDER BY t.id"), family));
}

std::vector<DeviceTrial> select_run_trials(Connection& connection, RunId run) {
  const std::string sql = select_where(
      R"sql(t.run_id = ?1 OR t.id IN (SELECT trial_id FROM run_trials WHERE run_id = ?1
                                      UNION SELECT trial_id FROM winners WHERE run_id = ?1) ORDER BY t.id)sql");
  return with_known_memory(read_all(connection, connection.query(sql, run)));
}

std::vector<DeviceTrial> select_failures(Connection& connection, const std::optional<std::string>& family) {
  const std::string sql = select_where(
      R"sql(t.status IN ('wrong-result', 'crashed') AND t.key IS NOT NULL
            AND t.workload_id IN (SELECT id FROM workloads WHERE ?1 IS NULL OR family = ?1))sql");
  return with_known_memory(read_all(connection, connection.query(sql, family)));
}

std::vector<Winner> select_winners(Connection& connection, const std::optional<std::string>& family) {
  const std::string sql =
      select_where("t.id IN (SELECT trial_id FROM winners) AND (?1 IS NULL OR w.family = ?1)");
  return with_known_memory(read_all(connection, connection.query(sql, family)));
}

}  // namespace gtune
