#include "db/trace_rows.hpp"

#include "db/connection.hpp"

namespace gtune {
namespace {

template <class Id>
std::optional<Split> select_split_from(Connection& connection, const std::string& place, Id id) {
  Query row = connection.query(
      R"sql(SELECT total_us, upload_us, compute_us, download_us, overlapped_us, host_us, idle_us,
                   upload_busy_us, compute_busy_us, download_busy_us
            FROM )sql" +
          place,
      id);
  if (!row.next_row()) return std::nullopt;
  Split split;
  row.read(split.total_us, split.upload_us, split.compute_us, split.download_us, split.overlapped_us,
           split.host_us, split.idle_us, split.upload_busy_us, split.compute_busy_us, split.download_busy_us);
  return split;
}

}  // namespace

void replace_trace(Connection& connection, TrialId trial, const Trace& trace, const Split& split) {
  connection.execute("DELETE FROM traces WHERE trial_id = ?", trial);
  connection.execute(
      R"sql(INSERT INTO traces (trial_id, duration_us, lost_records, transfers_hidden,
                                total_us, upload_us, compute_us, download_us, overlapped_us, host_us, idle_us,
                                upload_busy_us, compute_busy_us, download_busy_us)
            VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?))sql",
      trial, trace.duration_us, trace.lost_records, trace.transfers_hidden, split.total_us, split.upload_us,
      split.compute_us, split.download_us, split.overlapped_us, split.host_us, split.idle_us,
      split.upload_busy_us, split.compute_busy_us, split.download_busy_us);
  for (std::size_t position = 0; position < trace.events.size(); ++position) {
    const TraceEvent& event = trace.events[position];
    connection.execute(
        R"sql(INSERT INTO trace_events (trial_id, position, activity, name, start_us, end_us, bytes, stream,
                                        correlation)
              VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?))sql",
        trial, position, event.activity, event.name, event.start_us, event.end_us, event.bytes, event.stream,
        event.correlation);
  }
}

std::optional<Trace> select_trace(Connection& connection, TrialId trial) {
  Query row = connection.query(
      "SELECT duration_us, lost_records, transfers_hidden FROM traces WHERE trial_id = ?", trial);
  if (!row.next_row()) return std::nullopt;
  Trace trace;
  row.read(trace.duration_us, trace.lost_records, trace.transfers_hidden);

  Query events = connection.query(
      R"sql(SELECT activity, name, start_us, end_us, bytes, stream, correlation
            FROM trace_events WHERE trial_id = ? ORDER BY position)sql",
      trial);
  while (events.next_row()) {
    TraceEvent& event = trace.events.emplace_back();
    events.read(event.activity, event.name, event.start_us, event.end_us, event.bytes, event.stream,
                event.correlation);
    if (!std::isfinite(event.end_us - event.start_us + trace.duration_us))
      throw DamagedRow{"a trace has an impossible time"};
  }
  return trace;
}

std::optional<Split> select_split(Connection& connection, TrialId trial) {
  return select_split_from(connection, "traces WHERE trial_id = ?", trial);
}

std::optional<Split> select_split(Connection& connection, RunId profile) {
  return select_split_from(connection, "profiles WHERE run_id = ?", profile);
}

}  // namespace gtune
