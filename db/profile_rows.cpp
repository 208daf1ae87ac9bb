#include "db/trace_rows.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

#include "common/hash.hpp"
#include "common/text.hpp"
#include "db/connection.hpp"
#include "db/counter_rows.hpp"
#include "db/trial_rows.hpp"

namespace gtune {
namespace {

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
           event.site < trace.sites.size();
  };
  return std::ranges::all_of(trace.lanes, sound_lane) && std::ranges::all_of(trace.events, sound_event);
}

void insert_events(Connection& connection, RunId run, std::span<const TraceEvent> events) {
  for (std::size_t position = 0; !events.empty(); ++position) {
    const std::size_t count = std::min(events.size(), kEventsPerBlob);
    const Blob blob = std::as_bytes(events.first(count));
    connection.execute("INSERT INTO profile_events (run_id, position, hash, events) VALUES (?, ?, ?, ?)", run,
                       position, hash_text(as_text(blob)), blob);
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
    connection.execute(
        R"sql(INSERT INTO profile_labels (run_id, position, activity, name, shape_id, events, total_us, bytes)
              VALUES (?, ?, ?, ?, ?, ?, ?, ?))sql",
        run, i, label.activity, label.name, shape, totals[i].events, totals[i].time_ns / 1e3,
        totals[i].bytes);
  }
}

void insert_gpu(Connection& connection, RunId run, std::size_t position, const TracedGpu& gpu) {
  connection.execute(
      "INSERT INTO profile_cards (run_id, position, device_id, top_clock_mhz) VALUES (?, ?, ?, ?)", run,
      position, find_or_insert_device(connection, gpu.device), gpu.top_clock_mhz);
  for (std::size_t i = 0; i < gpu.clocks.size(); ++i) {
    const auto& [time_ns, conditions] = gpu.clocks[i];
    connection.execute(
        R"sql(INSERT INTO profile_clocks (run_id, card, position, time_ns, sm_clock_mhz, memory_clock_mhz, throttling)
              VALUES (?, ?, ?, ?, ?, ?, ?))sql",
        run, position, i, time_ns, conditions.sm_clock_mhz, conditions.memory_clock_mhz,
        conditions.throttling);
  }
}

void insert_lists(Connection& connection, RunId run, const Trace& trace) {
  for (std::size_t i = 0; i < trace.lanes.size(); ++i) {
    const Lane& lane = trace.lanes[i];
    connection.execute(
        "INSERT INTO profile_lanes (run_id, position, process, card, id) VALUES (?, ?, ?, ?, ?)", run, i,
        lane.process, lane.gpu, lane.id);
  }
  for (std::size_t i = 0; i < trace.processes.size(); ++i) {
    const TracedProcess& process = trace.processes[i];
    connection.execute(
        "INSERT INTO profile_processes (run_id, position, pid, name, finished) VALUES (?, ?, ?, ?, ?)", run,
        i, process.pid, process.name, process.finished);
  }
  for (std::size_t i = 0; i < trace.sites.size(); ++i) {
    connection.execute("INSERT INTO profile_sites (run_id, position, site) VALUES (?, ?, ?)", run, i,
                       trace.sites[i]);
  }
  for (std::size_t i = 0; i < trace.warnings.size(); ++i) {
    connection.execute("INSERT INTO profile_warnings (run_id, position, warning) VALUES (?, ?, ?)", run, i,
                       trace.warnings[i]);
  }
  for (std::size_t i = 0; i < trace.gpus.size(); ++i) insert_gpu(connection, run, i, trace.gpus[i]);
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
  for_each_row(connection, run, "profile_lanes", "process, card, id", [&](Query& row) {
    Lane& lane = trace.lanes.emplace_back();
    row.read(lane.process, lane.gpu, lane.id);
  });
  for_each_row(connection, run, "profile_processes", "pid, name, finished", [&](Query& row) {
    TracedProcess& process = trace.processes.emplace_back();
    row.read(process.pid, process.name, process.finished);
  });
  trace.sites.clear();
  for_each_row(connection, run, "profile_sites", "site",
               [&](Query& row) { row.read(trace.sites.emplace_back()); });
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

void insert_profile(Connection& connection, RunId run, const Profile& profile, const TimeBreakdown& steady) {
  const Trace& trace = profile.trace;
  if (!indices_are_sound(trace)) throw std::invalid_argument{"an index in the trace points at nothing"};
  connection.execute(
      R"sql(INSERT INTO profiles (run_id, program, exit_status, signal, start_ns, end_ns, events, lost_records,
                                  paging_recorded, total_us, upload_us, compute_us, download_us, overlapped_us,
                                  host_us, idle_us, upload_busy_us, compute_busy_us, download_busy_us)
            VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?))sql",
      run, profile.program, profile.ending.exit_status, profile.ending.signal, trace.window.start_ns,
      trace.window.end_ns, trace.events.size(), trace.lost_records, trace.paging_recorded, steady.total_us,
      steady.upload_us, steady.compute_us, steady.download_us, steady.overlapped_us, steady.host_us,
      steady.idle_us, steady.upload_busy_us, steady.compute_busy_us, steady.download_busy_us);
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
