// The timeline of a program or of one call. It may hold tens of millions of events, so similar events share
// one description.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "common/enum_names.hpp"
#include "db/records/call_site.hpp"
#include "db/records/device.hpp"
#include "db/records/launch.hpp"
#include "db/records/trial.hpp"

namespace gtune {

enum class Activity : std::uint8_t {
  kUpload,
  kDownload,
  kKernel,
  kDeviceCopy,  ///< A copy or fill within the GPU; counts as compute.
  kMigrationUp,
  kMigrationDown,
  kPageFault,  ///< The GPU serving a group of faults.
  kApiCall,    ///< kApiCall and the activities below happen on the host.
  kHostCopy,   ///< The host moving the caller's data: staging, or touching managed pages.
  kOverhead,   ///< The tracer's own work.
  kRange,      ///< What a program marked through NVTX.
};
constexpr auto names_of(Activity /*tag*/) {
  return names("upload", "download", "kernel", "device-copy", "migration-up", "migration-down", "page-fault",
               "api-call", "host-copy", "overhead", "range");
}

/// The time breakdown of a traced call, or of a program's phase. The six parts sum to `total_us`. Parts that
/// could not be measured are absent.
struct TimeBreakdown {
  double total_us = 0;
  std::optional<double> upload_us;  ///< Only an upload is active.
  double compute_us = 0;
  std::optional<double> download_us;
  std::optional<double> overlapped_us;  ///< At least two of upload, compute and download are active.
  double host_us = 0;                   ///< The GPU is idle during a CUDA call or a host copy.
  double idle_us = 0;

  std::optional<double> upload_busy_us;  ///< Each engine's busy time, overlapped or not.
  double compute_busy_us = 0;
  std::optional<double> download_busy_us;
};

/// The description that similar events share.
struct EventLabel {
  Activity activity = Activity::kKernel;
  /// A demangled kernel, "pageable to device", "cudaMalloc", "on fault", a range's text.
  std::string name;
  std::optional<LaunchShape> launch;  ///< Of a kernel.
};

/// The names of the overhead events that check for a round trip. The event for hashing an upload has the
/// upload's correlation, and its name says whether the host had changed the buffer since the download.
inline constexpr std::string_view kHashingDownloads = "hashing downloads";
inline constexpr std::string_view kHashingUnchangedUploads = "hashing unchanged uploads";
inline constexpr std::string_view kHashingEditedUploads = "hashing edited uploads";

/// The names of the overhead events that compare an upload with the last one to the same place. Each has its
/// upload's correlation.
inline constexpr std::string_view kSamplingNewUploads = "sampling new uploads";
inline constexpr std::string_view kSamplingRepeatedUploads = "sampling repeated uploads";
/// These compare an upload with the last few downloads of its size to pageable memory.
inline constexpr std::string_view kSamplingReturnedUploads = "sampling returned uploads";
inline constexpr std::string_view kSamplingUnrelatedUploads = "sampling unrelated uploads";

/// The name of the overhead events of no length whose site is where a Python script was at that moment.
inline constexpr std::string_view kPythonSample = "sampling Python";

/// The name of the overhead events of no length whose site is host code that faulted on managed memory.
inline constexpr std::string_view kHostFault = "page fault on the host";

/// On an H100, moving this many bytes over PCIe takes a third as long as starting a copy and waiting for it.
inline constexpr std::int64_t kSmallCopyBytes = 128 << 10;

/// A download this small is assumed to be polling, unless many come in a row. It does not count as a round
/// trip.
inline constexpr std::int64_t kPolledBytes = 256;

/// Whether an upload sends back enough of a download to count as a round trip.
template <class Bytes>
constexpr bool makes_up_most_of(Bytes upload_bytes, Bytes download_bytes) {
  return upload_bytes <= download_bytes && 2 * upload_bytes >= download_bytes;
}

/// All the work that a kernel launches on the GPU appears as one kernel with no launch shape. Its name is
/// this prefix and the parent's name.
inline constexpr std::string_view kChildrenOf = "children of ";

/// While kernels run one at a time, CUPTI times only the first kernel of a graph. The whole graph then
/// appears as one kernel with no launch shape. Its name is this prefix and the first kernel's name.
inline constexpr std::string_view kGraphFrom = "graph from ";

/// Where an event runs: a host thread, a GPU's stream, or a GPU's page migration.
struct Lane {
  std::uint32_t process = 0;         ///< An index into `processes`.
  std::optional<std::uint32_t> gpu;  ///< An index into `gpus`; absent for a thread.
  std::optional<std::int64_t> id;    ///< The ID of the thread or stream; absent for paging.
  bool is_default_stream = false;    ///< The legacy one, which waits for the other streams and holds them up.
};

/// Times are relative to the start of the program or the call. Profiles store the raw bytes of this struct.
struct TraceEvent {
  std::int64_t start_ns = 0;
  std::int64_t end_ns = 0;
  std::int64_t bytes = 0;
  std::uint32_t label = 0;  ///< An index into `labels`.
  std::uint32_t lane = 0;   ///< An index into `lanes`.
  /// Links GPU work to the API call that requested it, within one process; 0 if there is none.
  std::uint32_t correlation = 0;
  std::uint32_t site =
      0;  ///< A call's index into `sites`. Outside Python, only a sample of the calls has one.
  /// An upload's source, a download's destination, or a launch call's index into `operands`; 0 if unknown.
  std::uint64_t memory = 0;

  [[nodiscard]] std::int64_t duration_ns() const { return end_ns - start_ns; }
  bool operator==(const TraceEvent&) const = default;
};

/// An address in GPU memory that a kernel was given.
struct Operand {
  std::uint64_t parameter = 0;  ///< The position of the parameter that is or holds the pointer.
  std::uint64_t address = 0;

  auto operator<=>(const Operand&) const = default;
};
using Operands = std::vector<Operand>;

struct TracedProcess {
  std::int64_t pid = 0;
  std::string name;
  bool finished = false;  ///< The process delivered its last record, so it neither crashed nor was killed.
};

struct ClockSample {
  std::int64_t time_ns = 0;
  Conditions conditions;
};

/// A GPU that the program used.
struct TracedGpu {
  DeviceInfo device;
  std::optional<int> top_clock_mhz;
  std::vector<ClockSample> clocks;
};

inline double in_us(std::int64_t nanoseconds) { return static_cast<double>(nanoseconds) / 1e3; }

/// An interval of a timeline.
struct Window {
  std::int64_t start_ns = 0;
  std::int64_t end_ns = 0;

  [[nodiscard]] std::int64_t duration_ns() const { return end_ns - start_ns; }
  bool operator==(const Window&) const = default;
};

struct Trace {
  /// The call, the program's whole life, or the part that was asked for. Every event lies within it.
  Window window;
  /// Sorted by start time. The driver calls that a runtime call makes are not listed separately.
  std::vector<TraceEvent> events;
  std::vector<EventLabel> labels;
  std::vector<Lane> lanes;
  std::vector<CallSite> sites = std::vector<CallSite>(1);  ///< 0 is none.
  /// Of some launches of kernels whose threads are independent. 0 is none.
  std::vector<Operands> operands = std::vector<Operands>(1);
  std::map<std::string, KernelCode> code;  ///< By the kernel's name.
  std::vector<TracedProcess> processes;
  std::vector<TracedGpu> gpus;
  std::int64_t lost_records = 0;  ///< Dropped or unfinished.
  bool paging_recorded = true;
  std::vector<std::string> warnings;  ///< What went wrong with the tracing, each with its fix.
  bool transfers_hidden = false;      ///< Data moved without a record, as with mapped memory.

  [[nodiscard]] const EventLabel& label_of(const TraceEvent& event) const { return labels[event.label]; }
  [[nodiscard]] Activity activity_of(const TraceEvent& event) const { return label_of(event).activity; }
  /// Empty if it is unknown.
  [[nodiscard]] const KernelCode& code_of(const EventLabel& kernel) const {
    static const KernelCode kUnknown;
    const auto known = code.find(kernel.name);
    return known == code.end() ? kUnknown : known->second;
  }
  [[nodiscard]] double duration_us() const { return in_us(window.duration_ns()); }
};

/// An event of a traced call with its description spelled out, as SQL and JSON store it.
struct CallEvent {
  Activity activity = Activity::kKernel;
  std::string name;
  double start_us = 0;
  double end_us = 0;
  std::int64_t bytes = 0;
  std::optional<std::int64_t> stream;
  std::int64_t correlation = 0;
};

/// Builds the trace of one call, as a program with one thread and one GPU. The events may be in any order.
inline Trace trace_of_call(double duration_us, const std::vector<CallEvent>& events,
                           std::int64_t lost_records = 0, bool transfers_hidden = false) {
  const auto in_ns = [](double microseconds) { return std::llround(microseconds * 1e3); };
  Trace trace{.window = {0, in_ns(duration_us)},
              .processes = {{.finished = true}},
              .gpus = {{}},
              .lost_records = lost_records,
              .transfers_hidden = transfers_hidden};
  std::map<std::pair<Activity, std::string>, std::uint32_t> labels;
  std::map<std::pair<bool, std::optional<std::int64_t>>, std::uint32_t> lanes;
  for (const CallEvent& event : events) {
    const auto [label, is_new_label] = labels.try_emplace({event.activity, event.name}, labels.size());
    if (is_new_label) trace.labels.push_back({event.activity, event.name});
    const bool on_gpu = event.stream || event.activity < Activity::kApiCall;
    const auto [lane, is_new_lane] = lanes.try_emplace({on_gpu, event.stream}, lanes.size());
    if (is_new_lane) trace.lanes.push_back(on_gpu ? Lane{.gpu = 0, .id = event.stream} : Lane{});
    trace.events.push_back({.start_ns = in_ns(event.start_us),
                            .end_ns = in_ns(event.end_us),
                            .bytes = event.bytes,
                            .label = label->second,
                            .lane = lane->second,
                            .correlation = static_cast<std::uint32_t>(event.correlation)});
  }
  std::ranges::stable_sort(trace.events, {}, &TraceEvent::start_ns);
  return trace;
}

/// The events from which `trace_of_call` makes this trace.
inline std::vector<CallEvent> call_events_of(const Trace& trace) {
  std::vector<CallEvent> events;
  for (const TraceEvent& event : trace.events) {
    const EventLabel& label = trace.labels.at(event.label);
    const Lane& lane = trace.lanes.at(event.lane);
    events.push_back({label.activity, label.name, in_us(event.start_ns), in_us(event.end_ns), event.bytes,
                      lane.gpu ? lane.id : std::nullopt, event.correlation});
  }
  return events;
}

/// How a program ended.
struct Ending {
  int exit_status = 0;
  int signal = 0;  ///< The signal that killed the program, or 0.
};

/// What one `gtune profile` recorded.
struct Profile {
  std::string program;  ///< With its arguments, quoted for a shell.
  Ending ending;
  Trace trace;
  std::optional<CounterReport> counters;  ///< Absent unless counters were requested.
};

}  // namespace gtune
