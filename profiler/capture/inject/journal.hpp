#pragma once

#include <atomic>
#include <cstdint>
#include <map>
#include <mutex>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "profiler/capture/spool/spool.hpp"

namespace gtune {

/// Runs tracing code in the program's own call, which nothing thrown may reach. If memory runs out, a record
/// is lost.
void harmlessly(const auto& action) noexcept {
  try {
    action();
  } catch (const std::exception&) {
    return;
  }
}

/// What this process has recorded and not yet spooled. Thread-safe, and never destroyed. It calls no CUPTI
/// function.
class Journal {
 public:
  using SpanId = std::uint64_t;
  /// Identifies a per-thread stack of spans, which close in the reverse order of their opening. 0 is none.
  using Nesting = std::uintptr_t;

  /// Null unless gtune asked for a trace. A forked child gets a new one.
  static Journal* instance();

  [[nodiscard]] const SpoolRequest& request() const { return request_; }
  [[nodiscard]] std::int64_t now_ns() const;
  [[nodiscard]] bool wants(std::int64_t time_ns) const;
  /// Every launch asks, so it reads the clock only if the trace is limited to a window.
  [[nodiscard]] bool wants_now() const { return request_.window == SpoolRequest{}.window || wants(now_ns()); }

  std::uint32_t label(EventLabel label);
  /// Ranges may be named after a step or a tensor, so past a limit the new names lose their digits.
  std::uint32_t range_label(std::string name);
  std::uint32_t gpu_lane(std::uint32_t gpu, std::optional<std::int64_t> stream);
  std::uint32_t lane_of_this_thread();
  /// Absent for a thread that has recorded nothing itself, such as CUPTI's or the one that spools.
  std::optional<std::uint32_t> lane_of_thread(std::int64_t thread);
  std::uint32_t site(std::span<const std::uintptr_t> return_addresses, const PythonCall& python = {});
  /// 0 once there are too many.
  std::uint32_t operands(Operands operands);
  void add_code(NamedCode code);
  /// Call before the stream has any work.
  void note_default_stream(std::int64_t stream);

  /// Starts a call or a range, now.
  SpanId open(TraceEvent event, Nesting nesting = 0);
  void close(SpanId span, std::int64_t end_ns, std::uint32_t site = 0, std::uint32_t operands = 0);
  /// This thread's open spans, from the outermost on.
  std::vector<SpanId> open_spans(Nesting nesting);

  /// What this thread did from `start_ns` until now.
  void add_since(std::int64_t start_ns, std::uint32_t label, std::uint32_t correlation = 0);
  /// Call from a thread of the tracer or of CUPTI, which must not hold the program up.
  void add_from_own_thread(const TraceEvent& event);
  void lose(std::int64_t records);
  void warn(const std::string& warning);

  /// Moves the new records into `batch`, and reuses the batch's memory.
  void take(SpoolBatch& batch);

 private:
  struct OpenSpan {
    SpanId id = 0;
    Nesting nesting = 0;
    TraceEvent event;
  };

  explicit Journal(SpoolRequest request) : request_{std::move(request)} {}
  std::uint32_t lane(Lane lane);
  void keep(const TraceEvent& event, std::vector<TraceEvent>& events);

  const SpoolRequest request_;
  std::atomic<std::int64_t> lost_records_ = 0;

  std::mutex host_mutex_;
  std::vector<TraceEvent> host_events_;
  std::vector<OpenSpan> open_;  ///< By id.
  SpanId last_span_ = 0;

  std::mutex cupti_mutex_;
  std::vector<TraceEvent> cupti_events_;

  std::mutex tables_mutex_;
  SpoolBatch news_;  ///< Only its tables and warnings.
  std::map<EventLabel, std::uint32_t, LabelOrder> labels_;
  bool folds_names_ = false;
  std::map<std::pair<std::optional<std::uint32_t>, std::optional<std::int64_t>>, std::uint32_t> lanes_;
  std::map<std::pair<std::vector<std::uintptr_t>, PythonCall>, std::uint32_t> sites_;
  std::set<std::int64_t> default_streams_;

  std::mutex operands_mutex_;
  std::map<Operands, std::uint32_t> operands_;
  std::vector<Operands> new_operands_;
};

}  // namespace gtune
