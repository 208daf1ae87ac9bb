#include "db/trial_rows.hpp"

#include "db/connection.hpp"
#include "db/records/json_support.hpp"
#include "db/run_options.hpp"

namespace gtune {
namespace {

enum class WorkloadId : std::int64_t {};

/// JSON cannot hold bytes that are not UTF-8, and losing those is better than losing the trial.
std::string to_column(const Json& json) { return json.dump(-1, ' ', false, Json::error_handler_t::replace); }

template <class Field>
void from_column(const std::string& text, Field& field) {
  try {
    Json::parse(text).get_to(field);
  } catch (const std::exception&) {
    throw DamagedRow{"a trial's settings, config or kernels are not as gtune writes them"};
  }
}

/// Empty for an image, whose axes are the columns `width` and `height`.
std::string axes_column(const Size& size) {
  return size.is_known() && !size.is_image() ? to_column(size.axes()) : "";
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

std::optional<WorkloadId> find_workload(Connection& connection, const Workload& workload) {
  return connection.find<WorkloadId>(
      R"sql(SELECT id FROM workloads
            WHERE (family, width, height, axes, precision, batch, settings) = (?, ?, ?, ?, ?, ?, ?))sql",
      workload.family, workload.size.width(), workload.size.height(), axes_column(workload.size),
      workload.precision, workload.batch, to_column(workload.settings));
}

WorkloadId find_or_insert_workload(Connection& connection, const Workload& workload) {
  if (const auto found = find_workload(connection, workload)) return *found;
  return connection.insert<WorkloadId>(
      R"sql(INSERT INTO workloads (family, width, height, axes, precision, batch, settings)
            VALUES (?, ?, ?, ?, ?, ?, ?))sql",
      workload.family, workload.size.width(), workload.size.height(), axes_column(workload.size),
      workload.precision, workload.batch, to_column(workload.settings));
}

constexpr const char* kDeviceColumns = R"sql(
  m.kind, m.name, m.processors, m.memory_bytes,
  d.compute_capability, d.l2_bytes, d.shared_bytes_per_block, d.driver, d.uuid, d.host)sql";

/// The columns of read_trial, then those of read_device. CROSS JOIN makes SQLite start from `trials`.
std::string select_where(std::string_view condition) {
  return R"sql(
    SELECT t.id, t.key, w.family, w.width, w.height, w.axes, w.precision, w.batch, w.settings,
           t.config, t.kernels,
           t.stage, t.cache, t.status, t.reason, t.median_us, t.low_us, t.high_us, t.calls_per_sample, t.stop,
           t.error, t.device_bytes, t.input_bytes, t.output_bytes, t.operations,
           t.sm_clock_mhz, t.memory_clock_mhz, t.throttling, t.compiler, t.measured_at, t.cause,
           (SELECT record FROM verifications WHERE trial_id = t.id),)sql" +
         std::string{kDeviceColumns} + R"sql(
    FROM trials t CROSS JOIN workloads w ON w.id = t.workload_id
         CROSS JOIN devices d ON d.id = t.device_id CROSS JOIN models m ON m.id = d.model_id
    WHERE )sql" +
         std::string{condition};
}

Trial read_trial(Connection& connection, Query& row) {
  Trial trial;
  Workload& workload = trial.workload;
  Measurement& result = trial.result;
  Timing& timing = result.timing;
  row.read(trial.id, trial.key, workload.family);
  workload.size = read_size(row);
  row.read(workload.precision, workload.batch);
  from_column(row.take<std::string>(), workload.settings);
  from_column(row.take<std::string>(), trial.config);
  from_column(row.take<std::string>(), trial.kernels);
  row.read(trial.stage, trial.cache, result.status, result.reason, timing.median_us, timing.low_us,
           timing.high_us, timing.calls_per_sample, timing.stop, result.error, result.device_bytes,
           trial.work.input_bytes, trial.work.output_bytes, trial.work.operations,
           result.conditions.sm_clock_mhz, result.conditions.memory_clock_mhz, result.conditions.throttling,
           trial.compiler, trial.measured_at, result.cause);
  if (const auto record = row.take<std::optional<std::string>>()) from_column(*record, trial.verification);

  Query samples =
      connection.query("SELECT time_us FROM samples WHERE trial_id = ? ORDER BY position", trial.id);
  while (samples.next_row()) timing.samples_us.push_back(samples.take<double>());
  return trial;
}

DeviceInfo read_device(Query& row) {
  DeviceInfo device;
  row.read(device.kind, device.name, device.processors, device.memory_bytes, device.compute_capability,
           device.l2_bytes, device.shared_bytes_per_block, device.driver, device.uuid, device.host);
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
  return connection.insert<ModelId>(
      "INSERT INTO models (kind, name, processors, memory_bytes) VALUES (?, ?, ?, ?)", device.kind,
      device.name, device.processors, device.memory_bytes);
}

DeviceId find_or_insert_device(Connection& connection, const DeviceInfo& device) {
  const ModelId model = find_or_insert_model(connection, device);
  const auto found = connection.find<DeviceId>(
      "SELECT id FROM devices WHERE (model_id, compute_capability, l2_bytes, shared_bytes_per_block, driver, "
      "uuid, host) = (?, ?, ?, ?, ?, ?, ?)",
      model, device.compute_capability, device.l2_bytes, device.shared_bytes_per_block, device.driver,
      device.uuid, device.host);
  if (found) return *found;
  return connection.insert<DeviceId>(
      "INSERT INTO devices (model_id, compute_capability, l2_bytes, shared_bytes_per_block, driver, uuid, "
      "host) "
      "VALUES (?, ?, ?, ?, ?, ?, ?)",
      model, device.compute_capability, device.l2_bytes, device.shared_bytes_per_block, device.driver,
      device.uuid, device.host);
}

DeviceInfo select_device(Connection& connection, DeviceId id) {
  Query row = connection.query("SELECT" + std::string{kDeviceColumns} +
                                   " FROM devices d JOIN models m ON m.id = d.model_id WHERE d.id = ?",
                               id);
  if (!row.next_row()) throw DamagedRow{"a device is missing"};
  return read_device(row);
}

RunId insert_run(Connection& connection, DeviceId device, const Run& run) {
  return connection.insert<RunId>(
      "INSERT INTO runs (device_id, family, command, objective, started_at, options) VALUES (?, ?, ?, ?, ?, "
      "?)",
      device, run.family, run.command, run.objective, run.started_at, to_column(run.options));
}

TrialId insert_trial(Connection& connection, RunId run, DeviceId device, const Trial& trial) {
  const Measurement& result = trial.result;
  const Timing& timing = result.timing;
  const auto id = connection.insert<TrialId>(
      R"sql(INSERT INTO trials (run_id, device_id, workload_id, key, config, kernels, stage, cache, status, reason,
                                median_us, low_us, high_us, calls_per_sample, stop, error, device_bytes,
                                input_bytes, output_bytes, operations, sm_clock_mhz, memory_clock_mhz,
                                throttling, compiler, measured_at, cause)
            VALUES (?, ?, ?, nullif(?, ''), ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?))sql",
      run, device, find_or_insert_workload(connection, trial.workload), trial.key, to_column(trial.config),
      to_column(trial.kernels), trial.stage, trial.cache, result.status, result.reason, timing.median_us,
      timing.low_us, timing.high_us, timing.calls_per_sample, timing.stop, result.error, result.device_bytes,
      trial.work.input_bytes, trial.work.output_bytes, trial.work.operations, result.conditions.sm_clock_mhz,
      result.conditions.memory_clock_mhz, result.conditions.throttling, trial.compiler, trial.measured_at,
      result.cause);
  for (std::size_t position = 0; position < timing.samples_us.size(); ++position) {
    connection.execute("INSERT INTO samples (trial_id, position, time_us) VALUES (?, ?, ?)", id, position,
                       timing.samples_us[position]);
  }
  if (trial.verification != Verification{}) replace_verification(connection, id, trial.verification);
  return id;
}

void replace_verification(Connection& connection, TrialId id, const Verification& verification) {
  connection.execute("REPLACE INTO verifications (trial_id, record) VALUES (?, ?)", id,
                     to_column(verification));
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
