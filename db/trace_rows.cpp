#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

#include "common/hash.hpp"
#include "common/text.hpp"
#include "db/json_column.hpp"
#include "db/rows.hpp"

namespace gtune {
namespace {

constexpr const char* kBreakdownColumns = R"sql(
  total_us, upload_us, compute_us, download_us, overlapped_us, host_us, idle_us,
  upload_busy_us, compute_busy_us, download_busy_us)sql";
auto breakdown_fields(auto& breakdown) {
  return std::tie(breakdown.total_us, breakdown.upload_us, breakdown.compute_us, breakdown.download_us,
                  breakdown.overlapped_us, breakdown.host_us, breakdown.idle_us, breakdown.upload_busy_us,
                  breakdown.compute_busy_us, breakdown.download_busy_us);
}

constexpr const char* kSiteColumns = "site, file, line, framework, operator";
auto site_fields(auto& site) {
  return std::tie(site.function, site.source.file, site.source.line, site.framework, site.framework_operator);
}

std::optional<TimeBreakdown> select_breakdown_from(Connection& connection, const char* place, auto id) {
  Query row = connection.query(fmt::format("SELECT {} FROM {}", kBreakdownColumns, place), id);
  std::optional<TimeBreakdown> breakdown;
  if (row.next_row()) row.read(breakdown_fields(breakdown.emplace()));
  return breakdown;
}

/// A trace holds integer nanoseconds, which must not overflow.
void check_time(double time_us) {
  constexpr double kLongestUs = 1e15;
  if (!(std::abs(time_us) < kLongestUs)) throw DamagedRow{"a trace has an impossible time"};
}

constexpr std::size_t kEventBytes = 48;
static_assert(sizeof(TraceEvent) == kEventBytes && std::has_unique_object_representations_v<TraceEvent> &&
                  std::endian::native == std::endian::little,
              "events are stored as they lie in memory");

/// SQLite holds a whole blob in memory, so this limits the extra memory for storing and reading a trace.
constexpr std::size_t kEventsPerBlob = 1U << 16U;

bool indices_are_sound(const Trace& trace) {
  const auto sound_lane = [&](const Lane& lane) {
    return lane.process < trace.processes.size() && (!lane.gpu || *lane.gpu < trace.gpus.size());
  };
  const auto sound_event = [&](const TraceEvent& event) {
    return event.label < trace.labels.size() && event.lane < trace.lanes.size() &&
           event.site < trace.sites.size() &&
           (trace.activity_of(event) != Activity::kApiCall || event.memory < trace.operands.size());
  };
  return std::ranges::all_of(trace.lanes, sound_lane) && std::ranges::all_of(trace.events, sound_event);
}

void insert_events(Connection& connection, RunId run, std::span<const TraceEvent> events) {
  for (std::size_t position = 0; !events.empty(); ++position) {
    const std::size_t count = std::min(events.size(), kEventsPerBlob);
    const Blob blob = std::as_bytes(events.first(count));
    connection.insert("INSERT INTO profile_events (run_id, position, hash, events)", run, position,
                      hash_text(as_text(blob)), blob);
    events = events.subspan(count);
  }
}

/// Stores each label with the totals of its events, which SQL cannot compute from the blobs.
void insert_labels(Connection& connection, RunId run, const Trace& trace) {
  struct Total {
    std::int64_t events = 0;
    double time_ns = 0;
    std::int64_t bytes = 0;
  };
  std::vector<Total> totals(trace.labels.size());
  for (const TraceEvent& event : trace.events) {
    Total& total = totals[event.label];
    ++total.events;
    total.time_ns += static_cast<double>(event.duration_ns());
    total.bytes += event.bytes;
  }
  for (std::size_t i = 0; i < totals.size(); ++i) {
    const EventLabel& label = trace.labels[i];
    std::optional<ShapeId> shape;
    if (label.launch) shape = find_or_insert_shape(connection, *label.launch);
    connection.insert(
        "INSERT INTO profile_labels (run_id, position, activity, name, shape_id, events, total_us, bytes)",
        run, i, label.activity, label.name, shape, totals[i].events, totals[i].time_ns / 1e3,
        totals[i].bytes);
  }
}

void insert_gpu(Connection& connection, RunId run, std::size_t position, const TracedGpu& gpu) {
  connection.insert("INSERT INTO profile_cards (run_id, position, device_id, top_clock_mhz)", run, position,
                    find_or_insert_device(connection, gpu.device), gpu.top_clock_mhz);
  for (std::size_t i = 0; i < gpu.clocks.size(); ++i) {
    const auto& [time_ns, conditions] = gpu.clocks[i];
    connection.insert(
        R"sql(INSERT INTO profile_clocks (run_id, card, position, time_ns, sm_clock_mhz, memory_clock_mhz, throttling))sql",
        run, position, i, time_ns, conditions.sm_clock_mhz, conditions.memory_clock_mhz,
        conditions.throttling);
  }
}

void insert_lists(Connection& connection, RunId run, const Trace& trace) {
  for (std::size_t i = 0; const Lane& lane : trace.lanes) {
    connection.insert("INSERT INTO profile_lanes (run_id, position, process, card, id, is_default_stream)",
                      run, i++, lane.process, lane.gpu, lane.id, lane.is_default_stream);
  }
  for (std::size_t i = 0; const TracedProcess& process : trace.processes) {
    connection.insert("INSERT INTO profile_processes (run_id, position, pid, name, finished)", run, i++,
                      process.pid, process.name, process.finished);
  }
  for (std::size_t i = 0; const CallSite& site : trace.sites) {
    connection.insert(fmt::format("INSERT INTO profile_sites (run_id, position, {})", kSiteColumns), run, i++,
                      site_fields(site));
  }
  for (std::size_t i = 0; const Operands& operands : std::span{trace.operands}.subspan(1))
    connection.insert("INSERT INTO profile_operands (run_id, position, operands)", run, i++,
                      json_text(operands));
  for (std::size_t i = 0; const auto& [kernel, code] : trace.code)
    connection.insert("INSERT INTO profile_code (run_id, position, kernel, code)", run, i++, kernel,
                      json_text(code));
  for (std::size_t i = 0; const std::string& warning : trace.warnings)
    connection.insert("INSERT INTO profile_warnings (run_id, position, warning)", run, i++, warning);
  for (std::size_t i = 0; const TracedGpu& gpu : trace.gpus) insert_gpu(connection, run, i++, gpu);
}

/// Calls `read` with each of a profile's rows in `table`. Rows are referred to by position, so none may be
/// missing.
void for_each_row(Connection& connection, RunId run, const std::string& table, const std::string& columns,
                  const std::function<void(Query&)>& read) {
  Query rows = connection.query(
      "SELECT position, " + columns + " FROM " + table + " WHERE run_id = ? ORDER BY position", run);
  for (std::int64_t position = 0; rows.next_row(); ++position) {
    if (rows.take<std::int64_t>() != position) throw DamagedRow{"a row of " + table + " is missing"};
    read(rows);
  }
}

std::vector<TraceEvent> select_events(Connection& connection, RunId run, std::size_t count) {
  const auto bytes =
      connection.find<std::size_t>("SELECT sum(length(events)) FROM profile_events WHERE run_id = ?", run);
  if (bytes.value_or(0) / kEventBytes != count) throw DamagedRow{"some of a profile's events are missing"};
  std::vector<TraceEvent> events;
  events.reserve(count);
  for_each_row(connection, run, "profile_events", "hash, events", [&](Query& row) {
    const auto hash = row.take<std::string>();
    const auto blob = row.take<Blob>();
    if (blob.empty() || blob.size() % kEventBytes != 0 || hash_text(as_text(blob)) != hash)
      throw DamagedRow{"a profile's events are not as they were stored"};
    const std::size_t first = events.size();
    events.resize(first + blob.size() / kEventBytes);
    std::memcpy(&events[first], blob.data(), blob.size());
  });
  return events;
}

std::vector<ClockSample> select_clocks(Connection& connection, RunId run, std::size_t gpu) {
  Query rows = connection.query(
      R"sql(SELECT time_ns, sm_clock_mhz, memory_clock_mhz, throttling
            FROM profile_clocks WHERE (run_id, card) = (?, ?) ORDER BY position)sql",
      run, gpu);
  std::vector<ClockSample> clocks;
  while (rows.next_row()) {
    auto& [time_ns, conditions] = clocks.emplace_back();
    rows.read(time_ns, conditions.sm_clock_mhz, conditions.memory_clock_mhz, conditions.throttling);
  }
  return clocks;
}

void select_lists(Connection& connection, RunId run, Trace& trace) {
  for_each_row(connection, run, "profile_labels", "activity, name, shape_id", [&](Query& row) {
    EventLabel& label = trace.labels.emplace_back();
    row.read(label.activity, label.name);
    if (const auto shape = row.take<std::optional<ShapeId>>())
      label.launch = select_shape(connection, *shape);
  });
  for_each_row(connection, run, "profile_lanes", "process, card, id, is_default_stream", [&](Query& row) {
    Lane& lane = trace.lanes.emplace_back();
    row.read(lane.process, lane.gpu, lane.id, lane.is_default_stream);
  });
  for_each_row(connection, run, "profile_processes", "pid, name, finished", [&](Query& row) {
    TracedProcess& process = trace.processes.emplace_back();
    row.read(process.pid, process.name, process.finished);
  });
  trace.sites.clear();
  for_each_row(connection, run, "profile_sites", kSiteColumns,
               [&](Query& row) { row.read(site_fields(trace.sites.emplace_back())); });
  for_each_row(connection, run, "profile_operands", "operands",
               [&](Query& row) { from_column(row.take<std::string>(), trace.operands.emplace_back()); });
  for_each_row(connection, run, "profile_code", "kernel, code", [&](Query& row) {
    KernelCode& code = trace.code[row.take<std::string>()];
    from_column(row.take<std::string>(), code);
  });
  for_each_row(connection, run, "profile_warnings", "warning",
               [&](Query& row) { row.read(trace.warnings.emplace_back()); });
  for_each_row(connection, run, "profile_cards", "device_id, top_clock_mhz", [&](Query& row) {
    TracedGpu gpu{.device = select_device(connection, row.take<DeviceId>()),
                  .top_clock_mhz = row.take<std::optional<int>>(),
                  .clocks = select_clocks(connection, run, trace.gpus.size())};
    trace.gpus.push_back(std::move(gpu));
  });
}

}  // namespace

void replace_trace(Connection& connection, TrialId trial, const Trace& trace,
                   const TimeBreakdown& breakdown) {
  connection.execute("DELETE FROM traces WHERE trial_id = ?", trial);
  connection.insert(
      fmt::format("INSERT INTO traces (trial_id, duration_us, lost_records, transfers_hidden, {})",
                  kBreakdownColumns),
      trial, trace.duration_us(), trace.lost_records, trace.transfers_hidden, breakdown_fields(breakdown));
  std::size_t position = 0;
  for (const CallEvent& event : call_events_of(trace)) {
    connection.insert(
        R"sql(INSERT INTO trace_events (trial_id, position, activity, name, start_us, end_us, bytes, stream,
                                        correlation))sql",
        trial, position++, event.activity, event.name, event.start_us, event.end_us, event.bytes,
        event.stream, event.correlation);
  }
}

std::optional<Trace> select_trace(Connection& connection, TrialId trial) {
  Query row = connection.query(
      "SELECT duration_us, lost_records, transfers_hidden FROM traces WHERE trial_id = ?", trial);
  if (!row.next_row()) return std::nullopt;
  double duration_us = 0;
  std::int64_t lost_records = 0;
  bool transfers_hidden = false;
  row.read(duration_us, lost_records, transfers_hidden);
  check_time(duration_us);

  Query rows = connection.query(
      R"sql(SELECT activity, name, start_us, end_us, bytes, stream, correlation
            FROM trace_events WHERE trial_id = ? ORDER BY position)sql",
      trial);
  std::vector<CallEvent> events;
  while (rows.next_row()) {
    CallEvent& event = events.emplace_back();
    rows.read(event.activity, event.name, event.start_us, event.end_us, event.bytes, event.stream,
              event.correlation);
    check_time(event.start_us);
    check_time(event.end_us);
  }
  return trace_of_call(duration_us, events, lost_records, transfers_hidden);
}

std::optional<TimeBreakdown> select_split(Connection& connection, TrialId trial) {
  return select_breakdown_from(connection, "traces WHERE trial_id = ?", trial);
}

std::optional<TimeBreakdown> select_split(Connection& connection, RunId profile) {
  return select_breakdown_from(connection, "profiles WHERE run_id = ?", profile);
}

void insert_profile(Connection& connection, RunId run, const Profile& profile, const TimeBreakdown& steady) {
  const Trace& trace = profile.trace;
  if (!indices_are_sound(trace)) throw std::invalid_argument{"an index in the trace points at nothing"};
  connection.insert(
      fmt::format(R"sql(INSERT INTO profiles (run_id, program, exit_status, signal, start_ns, end_ns, events,
                                              lost_records, paging_recorded, {}))sql",
                  kBreakdownColumns),
      run, profile.program, profile.ending.exit_status, profile.ending.signal, trace.window.start_ns,
      trace.window.end_ns, trace.events.size(), trace.lost_records, trace.paging_recorded,
      breakdown_fields(steady));
  insert_labels(connection, run, trace);
  insert_lists(connection, run, trace);
  insert_events(connection, run, trace.events);
  if (profile.counters) replace_counters(connection, {.profile = run}, *profile.counters);
}

std::optional<Profile> select_profile(Connection& connection, RunId run) {
  Query row = connection.query(
      R"sql(SELECT program, exit_status, signal, start_ns, end_ns, lost_records, paging_recorded, events
            FROM profiles WHERE run_id = ?)sql",
      run);
  if (!row.next_row()) return std::nullopt;
  Profile profile;
  Trace& trace = profile.trace;
  row.read(profile.program, profile.ending.exit_status, profile.ending.signal, trace.window.start_ns,
           trace.window.end_ns, trace.lost_records, trace.paging_recorded);
  trace.events = select_events(connection, run, row.take<std::size_t>());
  select_lists(connection, run, trace);
  if (!indices_are_sound(trace)) throw DamagedRow{"an index in a profile points at nothing"};
  profile.counters = select_counters(connection, {.profile = run});
  return profile;
}

}  // namespace gtune
