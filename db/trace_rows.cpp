#include "db/trace_rows.hpp"

#include <cmath>

#include "db/connection.hpp"

namespace gtune {
namespace {

template <class Id>
std::optional<TimeBreakdown> select_breakdown_from(Connection& connection, const std::string& place, Id id) {
  Query row = connection.query(
      R"sql(SELECT total_us, upload_us, compute_us, download_us, overlapped_us, host_us, idle_us,
                   upload_busy_us, compute_busy_us, download_busy_us
            FROM )sql" +
          place,
      id);
  if (!row.next_row()) return std::nullopt;
  TimeBreakdown breakdown;
  row.read(breakdown.total_us, breakdown.upload_us, breakdown.compute_us, breakdown.download_us,
           breakdown.overlapped_us, breakdown.host_us, breakdown.idle_us, breakdown.upload_busy_us,
           breakdown.compute_busy_us, breakdown.download_busy_us);
  return breakdown;
}

/// A trace holds integer nanoseconds, which must not overflow.
void check_time(double time_us) {
  constexpr double kLongestUs = 1e15;
  if (!(std::abs(time_us) < kLongestUs)) throw DamagedRow{"a trace has an impossible time"};
}

}  // namespace

void replace_trace(Connection& connection, TrialId trial, const Trace& trace,
                   const TimeBreakdown& breakdown) {
  connection.execute("DELETE FROM traces WHERE trial_id = ?", trial);
  connection.execute(
      R"sql(INSERT INTO traces (trial_id, duration_us, lost_records, transfers_hidden,
                                total_us, upload_us, compute_us, download_us, overlapped_us, host_us, idle_us,
                                upload_busy_us, compute_busy_us, download_busy_us)
            VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?))sql",
      trial, trace.duration_us(), trace.lost_records, trace.transfers_hidden, breakdown.total_us,
      breakdown.upload_us, breakdown.compute_us, breakdown.download_us, breakdown.overlapped_us,
      breakdown.host_us, breakdown.idle_us, breakdown.upload_busy_us, breakdown.compute_busy_us,
      breakdown.download_busy_us);
  std::size_t position = 0;
  for (const CallEvent& event : call_events_of(trace)) {
    connection.execute(
        R"sql(INSERT INTO trace_events (trial_id, position, activity, name, start_us, end_us, bytes, stream,
                                        correlation)
              VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?))sql",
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

}  // namespace gtune
