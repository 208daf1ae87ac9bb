#include <array>

#include "db/schema.hpp"

namespace gtune {
namespace {

// Each trial is committed separately, and every index adds a page to the commit, so `trials` has only one
// index.
constexpr const char* kVersion1 = R"sql(
CREATE TABLE models (
  id INTEGER PRIMARY KEY,
  kind TEXT NOT NULL,
  name TEXT NOT NULL,
  processors INTEGER NOT NULL,
  memory_bytes INTEGER NOT NULL,
  UNIQUE (kind, name, processors, memory_bytes));

CREATE TABLE devices (
  id INTEGER PRIMARY KEY,
  model_id INTEGER NOT NULL REFERENCES models,
  compute_capability INTEGER NOT NULL,
  l2_bytes INTEGER NOT NULL,
  shared_bytes_per_block INTEGER NOT NULL,
  driver TEXT NOT NULL,
  uuid TEXT NOT NULL,
  host TEXT NOT NULL);

CREATE TABLE limits (
  model_id INTEGER NOT NULL REFERENCES models,
  driver TEXT NOT NULL,
  host TEXT NOT NULL,
  name TEXT NOT NULL,
  value REAL NOT NULL,
  PRIMARY KEY (model_id, driver, host, name)) WITHOUT ROWID;

CREATE TABLE workloads (
  id INTEGER PRIMARY KEY,
  family TEXT NOT NULL,
  width INTEGER NOT NULL,
  height INTEGER NOT NULL,
  precision TEXT NOT NULL,
  batch INTEGER NOT NULL,
  settings TEXT NOT NULL,
  UNIQUE (family, width, height, precision, batch, settings));

CREATE TABLE runs (
  id INTEGER PRIMARY KEY,
  device_id INTEGER NOT NULL REFERENCES devices,
  family TEXT NOT NULL,
  command TEXT NOT NULL,
  objective TEXT NOT NULL,
  started_at TEXT NOT NULL,
  finished_at TEXT);

CREATE TABLE trials (
  id INTEGER PRIMARY KEY,
  run_id INTEGER NOT NULL REFERENCES runs,
  device_id INTEGER NOT NULL REFERENCES devices,
  workload_id INTEGER NOT NULL REFERENCES workloads,
  key TEXT,
  config TEXT NOT NULL,
  stage TEXT NOT NULL,
  cache TEXT NOT NULL,
  status TEXT NOT NULL,
  reason TEXT NOT NULL,
  median_us REAL NOT NULL,
  low_us REAL NOT NULL,
  high_us REAL NOT NULL,
  calls_per_sample INTEGER NOT NULL,
  stop TEXT NOT NULL,
  error REAL,
  device_bytes INTEGER NOT NULL,
  input_bytes INTEGER NOT NULL,
  output_bytes INTEGER NOT NULL,
  operations INTEGER NOT NULL,
  sm_clock_mhz INTEGER,
  memory_clock_mhz INTEGER,
  throttling TEXT,
  kernels TEXT NOT NULL,
  compiler TEXT NOT NULL,
  measured_at TEXT NOT NULL);
CREATE INDEX trials_by_key ON trials (key) WHERE key IS NOT NULL;

CREATE TABLE samples (
  trial_id INTEGER NOT NULL REFERENCES trials,
  position INTEGER NOT NULL,
  time_us REAL NOT NULL,
  PRIMARY KEY (trial_id, position)) WITHOUT ROWID;

CREATE TABLE traces (
  trial_id INTEGER PRIMARY KEY REFERENCES trials,
  duration_us REAL NOT NULL,
  lost_records INTEGER NOT NULL,
  transfers_hidden INTEGER NOT NULL,
  total_us REAL NOT NULL,
  upload_us REAL,
  compute_us REAL NOT NULL,
  download_us REAL,
  overlapped_us REAL,
  host_us REAL NOT NULL,
  idle_us REAL NOT NULL,
  upload_busy_us REAL,
  compute_busy_us REAL NOT NULL,
  download_busy_us REAL);

CREATE TABLE trace_events (
  trial_id INTEGER NOT NULL REFERENCES traces ON DELETE CASCADE,
  position INTEGER NOT NULL,
  activity TEXT NOT NULL,
  name TEXT NOT NULL,
  start_us REAL NOT NULL,
  end_us REAL NOT NULL,
  bytes INTEGER NOT NULL,
  stream INTEGER,
  correlation INTEGER NOT NULL,
  PRIMARY KEY (trial_id, position)) WITHOUT ROWID;

CREATE TABLE run_trials (
  run_id INTEGER NOT NULL REFERENCES runs,
  trial_id INTEGER NOT NULL REFERENCES trials,
  role TEXT NOT NULL,
  PRIMARY KEY (run_id, trial_id, role)) WITHOUT ROWID;

CREATE TABLE winners (
  model_id INTEGER NOT NULL REFERENCES models,
  workload_id INTEGER NOT NULL REFERENCES workloads,
  caller_memory TEXT NOT NULL,
  trial_id INTEGER NOT NULL REFERENCES trials,
  run_id INTEGER NOT NULL REFERENCES runs,
  basis TEXT NOT NULL,
  PRIMARY KEY (model_id, workload_id, caller_memory)) WITHOUT ROWID;

CREATE VIEW v_runs AS
SELECT r.id AS run_id, m.name AS device, m.kind AS device_kind, d.driver, d.host,
       r.family, r.command, r.objective, r.started_at, r.finished_at
FROM runs r JOIN devices d ON d.id = r.device_id JOIN models m ON m.id = d.model_id;

CREATE VIEW v_limits AS
SELECT m.name AS device, l.driver, l.host, l.name, l.value
FROM limits l JOIN models m ON m.id = l.model_id;

CREATE VIEW v_trials AS
SELECT t.id AS trial_id, t.run_id, m.name AS device, m.kind AS device_kind, d.driver,
       w.family, w.width, w.height, w.precision, w.batch, w.settings,
       json_extract(t.config, '$.variant') AS variant, json_extract(t.config, '$.memory') AS memory, t.config,
       t.stage, t.cache, t.status, t.reason,
       iif(t.status = 'ok', t.median_us, NULL) AS time_us,
       iif(t.status = 'ok', t.median_us / w.batch, NULL) AS frame_us,
       iif(t.status = 'ok', t.low_us, NULL) AS low_us,
       iif(t.status = 'ok', t.high_us, NULL) AS high_us,
       t.error, t.device_bytes, t.input_bytes, t.output_bytes, t.operations,
       t.sm_clock_mhz, t.memory_clock_mhz, t.throttling, t.compiler, t.measured_at
FROM trials t JOIN workloads w ON w.id = t.workload_id
     JOIN devices d ON d.id = t.device_id JOIN models m ON m.id = d.model_id;

CREATE VIEW v_winners AS
SELECT w.caller_memory, t.*
FROM winners w CROSS JOIN v_trials t ON t.trial_id = w.trial_id;

CREATE VIEW v_run_trials AS
SELECT u.run_id AS used_by_run, u.role, t.*
FROM run_trials u JOIN v_trials t ON t.trial_id = u.trial_id;

CREATE VIEW v_splits AS
SELECT t.*, s.total_us, s.upload_us, s.compute_us, s.download_us, s.overlapped_us, s.host_us, s.idle_us,
       s.upload_busy_us, s.compute_busy_us, s.download_busy_us, s.lost_records
FROM traces s CROSS JOIN v_trials t ON t.trial_id = s.trial_id;

CREATE VIEW v_parameters AS
SELECT t.id AS trial_id, p.key AS name, p.value
FROM trials t, json_each(t.config) p;

CREATE VIEW v_kernels AS
SELECT t.id AS trial_id, json_extract(k.value, '$.name') AS name,
       json_extract(k.value, '$.registers') AS registers,
       json_extract(k.value, '$.spill_bytes') AS spill_bytes,
       json_extract(k.value, '$.static_shared_bytes') AS static_shared_bytes
FROM trials t, json_each(t.kernels) k;
)sql";

constexpr const char* kVersion2 = R"sql(
CREATE TABLE energies (
  trial_id INTEGER PRIMARY KEY REFERENCES trials,
  joules REAL NOT NULL);

CREATE TABLE moments (
  trial_id INTEGER PRIMARY KEY REFERENCES trials,
  elapsed_s REAL NOT NULL);

CREATE TABLE shapes (
  id INTEGER PRIMARY KEY,
  grid_x INTEGER NOT NULL,
  grid_y INTEGER NOT NULL,
  grid_z INTEGER NOT NULL,
  block_x INTEGER NOT NULL,
  block_y INTEGER NOT NULL,
  block_z INTEGER NOT NULL,
  registers INTEGER NOT NULL,
  local_bytes INTEGER NOT NULL,
  shared_bytes INTEGER NOT NULL,
  UNIQUE (grid_x, grid_y, grid_z, block_x, block_y, block_z, registers, local_bytes, shared_bytes));

CREATE TABLE counter_reports (
  id INTEGER PRIMARY KEY,
  trial_id INTEGER UNIQUE REFERENCES trials,
  run_id INTEGER UNIQUE REFERENCES profiles,
  unavailable TEXT NOT NULL);

CREATE TABLE counted_kernels (
  report_id INTEGER NOT NULL REFERENCES counter_reports ON DELETE CASCADE,
  position INTEGER NOT NULL,
  name TEXT NOT NULL,
  shape_id INTEGER NOT NULL REFERENCES shapes,
  PRIMARY KEY (report_id, position)) WITHOUT ROWID;

CREATE TABLE counters (
  report_id INTEGER NOT NULL REFERENCES counter_reports ON DELETE CASCADE,
  kernel INTEGER NOT NULL,
  metric TEXT NOT NULL,
  value REAL NOT NULL,
  PRIMARY KEY (report_id, kernel, metric)) WITHOUT ROWID;

CREATE TABLE profiles (
  run_id INTEGER PRIMARY KEY REFERENCES runs,
  program TEXT NOT NULL,
  exit_status INTEGER NOT NULL,
  signal INTEGER NOT NULL,
  start_ns INTEGER NOT NULL,
  end_ns INTEGER NOT NULL,
  events INTEGER NOT NULL,
  lost_records INTEGER NOT NULL,
  paging_recorded INTEGER NOT NULL,
  total_us REAL NOT NULL,
  upload_us REAL,
  compute_us REAL NOT NULL,
  download_us REAL,
  overlapped_us REAL,
  host_us REAL NOT NULL,
  idle_us REAL NOT NULL,
  upload_busy_us REAL,
  compute_busy_us REAL NOT NULL,
  download_busy_us REAL);

CREATE TABLE profile_events (
  run_id INTEGER NOT NULL REFERENCES profiles,
  position INTEGER NOT NULL,
  hash TEXT NOT NULL,
  events BLOB NOT NULL,
  PRIMARY KEY (run_id, position));

CREATE TABLE profile_labels (
  run_id INTEGER NOT NULL REFERENCES profiles,
  position INTEGER NOT NULL,
  activity TEXT NOT NULL,
  name TEXT NOT NULL,
  shape_id INTEGER REFERENCES shapes,
  events INTEGER NOT NULL,
  total_us REAL NOT NULL,
  bytes INTEGER NOT NULL,
  PRIMARY KEY (run_id, position)) WITHOUT ROWID;

CREATE TABLE profile_lanes (
  run_id INTEGER NOT NULL REFERENCES profiles,
  position INTEGER NOT NULL,
  process INTEGER NOT NULL,
  card INTEGER,
  id INTEGER,
  PRIMARY KEY (run_id, position)) WITHOUT ROWID;

CREATE TABLE profile_sites (
  run_id INTEGER NOT NULL REFERENCES profiles,
  position INTEGER NOT NULL,
  site TEXT NOT NULL,
  PRIMARY KEY (run_id, position)) WITHOUT ROWID;

CREATE TABLE profile_processes (
  run_id INTEGER NOT NULL REFERENCES profiles,
  position INTEGER NOT NULL,
  pid INTEGER NOT NULL,
  name TEXT NOT NULL,
  finished INTEGER NOT NULL,
  PRIMARY KEY (run_id, position)) WITHOUT ROWID;

CREATE TABLE profile_cards (
  run_id INTEGER NOT NULL REFERENCES profiles,
  position INTEGER NOT NULL,
  device_id INTEGER NOT NULL REFERENCES devices,
  top_clock_mhz INTEGER,
  PRIMARY KEY (run_id, position)) WITHOUT ROWID;

CREATE TABLE profile_clocks (
  run_id INTEGER NOT NULL REFERENCES profiles,
  card INTEGER NOT NULL,
  position INTEGER NOT NULL,
  time_ns INTEGER NOT NULL,
  sm_clock_mhz INTEGER,
  memory_clock_mhz INTEGER,
  throttling TEXT,
  PRIMARY KEY (run_id, card, position)) WITHOUT ROWID;

CREATE TABLE profile_warnings (
  run_id INTEGER NOT NULL REFERENCES profiles,
  position INTEGER NOT NULL,
  warning TEXT NOT NULL,
  PRIMARY KEY (run_id, position)) WITHOUT ROWID;

DROP VIEW IF EXISTS v_runs;
CREATE VIEW v_runs AS
SELECT r.id AS run_id, m.name AS device, m.kind AS device_kind, d.driver, d.host,
       iif(p.run_id IS NULL, r.family, NULL) AS family, r.command,
       iif(p.run_id IS NULL, r.objective, NULL) AS objective, r.started_at, r.finished_at
FROM runs r JOIN devices d ON d.id = r.device_id JOIN models m ON m.id = d.model_id
     LEFT JOIN profiles p ON p.run_id = r.id;

CREATE VIEW v_energies AS
SELECT t.*, e.joules, e.joules / t.batch AS frame_joules
FROM energies e CROSS JOIN v_trials t ON t.trial_id = e.trial_id;

CREATE VIEW v_counters AS
SELECT r.trial_id, r.run_id, k.position AS launch, k.name AS kernel, c.metric, c.value
FROM counter_reports r JOIN counted_kernels k ON k.report_id = r.id
     JOIN counters c ON c.report_id = r.id AND c.kernel = k.position;

CREATE VIEW v_profiles AS
SELECT r.run_id, r.device, p.program, r.started_at, p.exit_status, p.signal,
       (p.end_ns - p.start_ns) / 1e3 AS traced_us, p.events, p.lost_records,
       p.total_us, p.upload_us, p.compute_us, p.download_us, p.overlapped_us, p.host_us, p.idle_us,
       p.upload_busy_us, p.compute_busy_us, p.download_busy_us
FROM profiles p JOIN v_runs r ON r.run_id = p.run_id;

CREATE VIEW v_profile_totals AS
SELECT run_id, activity, name, sum(events) AS events, sum(total_us) AS total_us, sum(bytes) AS bytes
FROM profile_labels WHERE events > 0 GROUP BY run_id, activity, name;

CREATE VIEW v_profile_kernels AS
SELECT run_id, name, events AS launches, total_us, total_us / events AS mean_us
FROM v_profile_totals WHERE activity = 'kernel';
)sql";

constexpr const char* kVersion3 = R"sql(
CREATE TABLE spec_files (
  family TEXT PRIMARY KEY,
  file TEXT NOT NULL) WITHOUT ROWID;
)sql";

// Merges models that differ only by the memory that the driver reserves, and keeps the later winner. A key's
// columns come first, because SQLite 3.40's quick_check otherwise finds NULLs in a table WITHOUT ROWID.
constexpr const char* kVersion4 = R"sql(
CREATE TABLE verifications (
  trial_id INTEGER PRIMARY KEY REFERENCES trials,
  record TEXT NOT NULL);

CREATE INDEX failed_trials ON trials (workload_id) WHERE status IN ('wrong-result', 'crashed');

CREATE TEMP TABLE same_models AS
SELECT m.id, min(o.id) AS kept FROM models m JOIN models o USING (kind, name, processors)
WHERE abs(o.memory_bytes - m.memory_bytes) <= max(o.memory_bytes, m.memory_bytes) / 32 GROUP BY m.id;
UPDATE devices SET model_id = (SELECT kept FROM same_models WHERE id = devices.model_id);
UPDATE OR REPLACE limits SET model_id = (SELECT kept FROM same_models WHERE id = limits.model_id);

CREATE TEMP TABLE earlier_winners AS SELECT * FROM winners;
DROP TABLE winners;
CREATE TABLE winners (
  model_id INTEGER NOT NULL REFERENCES models,
  workload_id INTEGER NOT NULL REFERENCES workloads,
  caller_memory TEXT NOT NULL,
  cache TEXT NOT NULL DEFAULT 'warm',
  by_energy INTEGER NOT NULL DEFAULT 0,
  trial_id INTEGER NOT NULL REFERENCES trials,
  run_id INTEGER NOT NULL REFERENCES runs,
  basis TEXT NOT NULL,
  is_partial INTEGER NOT NULL DEFAULT 0,
  PRIMARY KEY (model_id, workload_id, caller_memory, cache, by_energy)) WITHOUT ROWID;
REPLACE INTO winners
SELECT s.kept, w.workload_id, w.caller_memory, t.cache, r.objective = 'energy' AND m.kind = 'gpu',
       w.trial_id, w.run_id, w.basis, 0
FROM earlier_winners w JOIN same_models s ON s.id = w.model_id JOIN models m ON m.id = w.model_id
     JOIN trials t ON t.id = w.trial_id JOIN runs r ON r.id = w.run_id
ORDER BY t.measured_at, t.id;
DELETE FROM models WHERE id NOT IN (SELECT kept FROM same_models);
DROP TABLE same_models;
DROP TABLE earlier_winners;

DROP VIEW IF EXISTS v_winners;
CREATE VIEW v_winners AS
SELECT w.caller_memory, t.*
FROM winners w CROSS JOIN v_trials t ON t.trial_id = w.trial_id
WHERE NOT EXISTS (SELECT 1 FROM winners o
                  WHERE (o.model_id, o.workload_id, o.caller_memory) = (w.model_id, w.workload_id, w.caller_memory)
                        AND (o.by_energy, o.cache = 'cold') < (w.by_energy, w.cache = 'cold'));

CREATE VIEW v_all_winners AS
SELECT w.caller_memory, w.by_energy, t.*
FROM winners w CROSS JOIN v_trials t ON t.trial_id = w.trial_id;
)sql";

// SQLite cannot change a table's UNIQUE constraint, so `workloads` is made again with the same ids. The new
// columns of v_trials come last, so that the others keep their positions.
constexpr const char* kVersion5 = R"sql(
CREATE TEMP TABLE earlier_workloads AS SELECT * FROM workloads;
DROP TABLE workloads;
CREATE TABLE workloads (
  id INTEGER PRIMARY KEY,
  family TEXT NOT NULL,
  width INTEGER NOT NULL,
  height INTEGER NOT NULL,
  precision TEXT NOT NULL,
  batch INTEGER NOT NULL,
  settings TEXT NOT NULL,
  axes TEXT NOT NULL DEFAULT '',
  UNIQUE (family, width, height, axes, precision, batch, settings));
INSERT INTO workloads SELECT *, '' FROM earlier_workloads;
DROP TABLE earlier_workloads;

ALTER TABLE trials ADD COLUMN cause TEXT NOT NULL DEFAULT 'other';
ALTER TABLE runs ADD COLUMN options TEXT NOT NULL DEFAULT '';

DROP VIEW IF EXISTS v_trials;
CREATE VIEW v_trials AS
SELECT t.id AS trial_id, t.run_id, m.name AS device, m.kind AS device_kind, d.driver,
       w.family, w.width, w.height, w.precision, w.batch, w.settings,
       json_extract(t.config, '$.variant') AS variant, json_extract(t.config, '$.memory') AS memory, t.config,
       t.stage, t.cache, t.status, t.reason,
       iif(t.status = 'ok', t.median_us, NULL) AS time_us,
       iif(t.status = 'ok', t.median_us / w.batch, NULL) AS frame_us,
       iif(t.status = 'ok', t.low_us, NULL) AS low_us,
       iif(t.status = 'ok', t.high_us, NULL) AS high_us,
       t.error, t.device_bytes, t.input_bytes, t.output_bytes, t.operations,
       t.sm_clock_mhz, t.memory_clock_mhz, t.throttling, t.compiler, t.measured_at,
       iif(w.axes = '', 1, ifnull(json_extract(w.axes, '$[2].length'), 1)) AS depth,
       iif(w.axes = '', json_object('width', w.width, 'height', w.height),
           (SELECT json_group_object(json_extract(value, '$.name'), json_extract(value, '$.length'))
            FROM json_each(w.axes))) AS axes
FROM trials t JOIN workloads w ON w.id = t.workload_id
     JOIN devices d ON d.id = t.device_id JOIN models m ON m.id = d.model_id;

DROP VIEW IF EXISTS v_splits;
CREATE VIEW v_splits AS
SELECT t.trial_id, t.run_id, t.device, t.device_kind, t.driver, t.family, t.width, t.height, t.precision,
       t.batch, t.settings, t.variant, t.memory, t.config, t.stage, t.cache, t.status, t.reason, t.time_us,
       t.frame_us, t.low_us, t.high_us, t.error, t.device_bytes, t.input_bytes, t.output_bytes,
       t.operations, t.sm_clock_mhz, t.memory_clock_mhz, t.throttling, t.compiler, t.measured_at,
       s.total_us, s.upload_us, s.compute_us, s.download_us, s.overlapped_us, s.host_us, s.idle_us,
       s.upload_busy_us, s.compute_busy_us, s.download_busy_us, s.lost_records, t.depth, t.axes
FROM traces s CROSS JOIN v_trials t ON t.trial_id = s.trial_id;

DROP VIEW IF EXISTS v_energies;
CREATE VIEW v_energies AS
SELECT t.trial_id, t.run_id, t.device, t.device_kind, t.driver, t.family, t.width, t.height, t.precision,
       t.batch, t.settings, t.variant, t.memory, t.config, t.stage, t.cache, t.status, t.reason, t.time_us,
       t.frame_us, t.low_us, t.high_us, t.error, t.device_bytes, t.input_bytes, t.output_bytes,
       t.operations, t.sm_clock_mhz, t.memory_clock_mhz, t.throttling, t.compiler, t.measured_at,
       e.joules, e.joules / t.batch AS frame_joules, t.depth, t.axes
FROM energies e CROSS JOIN v_trials t ON t.trial_id = e.trial_id;
)sql";

constexpr const char* kVersion6 = R"sql(
ALTER TABLE profile_sites ADD COLUMN file TEXT NOT NULL DEFAULT '';
ALTER TABLE profile_sites ADD COLUMN line INTEGER NOT NULL DEFAULT 0;
ALTER TABLE profile_sites ADD COLUMN framework TEXT NOT NULL DEFAULT '';
ALTER TABLE profile_sites ADD COLUMN operator TEXT NOT NULL DEFAULT '';
ALTER TABLE profile_lanes ADD COLUMN is_default_stream INTEGER NOT NULL DEFAULT 0;
ALTER TABLE counted_kernels ADD COLUMN code TEXT NOT NULL DEFAULT '[]';

CREATE TABLE profile_code (
  run_id INTEGER NOT NULL REFERENCES profiles,
  position INTEGER NOT NULL,
  kernel TEXT NOT NULL,
  code TEXT NOT NULL,
  PRIMARY KEY (run_id, position));

CREATE TABLE profile_operands (
  run_id INTEGER NOT NULL REFERENCES profiles,
  position INTEGER NOT NULL,
  operands TEXT NOT NULL,
  PRIMARY KEY (run_id, position)) WITHOUT ROWID;
)sql";

constexpr std::array kMigrations{kVersion1, kVersion2, kVersion3, kVersion4, kVersion5, kVersion6};

}  // namespace

std::span<const char* const> migrations() { return kMigrations; }

}  // namespace gtune
