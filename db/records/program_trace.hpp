// The timeline of a whole program. It may hold tens of millions of events, so they share their descriptions.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "db/records/device.hpp"
#include "db/records/launch.hpp"
#include "db/records/trace.hpp"
#include "db/records/trial.hpp"

namespace gtune {

/// The description that similar events share.
struct EventLabel {
  Activity activity = Activity::kKernel;
  /// As in a TraceEvent: a demangled kernel, "pageable to device", "cudaMalloc", "on fault", a range's text.
  std::string name;
  std::optional<LaunchShape> launch;  ///< Of a kernel.
};

/// The names of the overhead that checks a round trip. The hashing of an upload bears the upload's
/// correlation, and its name says whether the host had changed the buffer since its download.
inline constexpr std::string_view kHashingDownloads = "hashing downloads";
inline constexpr std::string_view kHashingUnchangedUploads = "hashing unchanged uploads";
inline constexpr std::string_view kHashingEditedUploads = "hashing edited uploads";

/// A download this small is read to decide something, unless many come in a row. It is no round trip.
inline constexpr std::int64_t kPolledBytes = 256;

/// Whether an upload sends back enough of a download to count as a round trip.
template <class Bytes>
constexpr bool makes_up_most_of(Bytes upload_bytes, Bytes download_bytes) {
  return upload_bytes <= download_bytes && 2 * upload_bytes >= download_bytes;
}

/// All the work that a kernel launches on the GPU appears as one kernel with no launch shape. Its name is
/// this prefix and the parent's name.
inline constexpr std::string_view kChildrenOf = "children of ";

/// Where an event runs: a thread, or a stream or the paging of a GPU.
struct Lane {
  std::uint32_t process = 0;         ///< Into `processes`.
  std::optional<std::uint32_t> gpu;  ///< Into `gpus`; absent for a thread.
  std::optional<std::int64_t> id;    ///< The thread's or the stream's; absent for paging.
};

/// Times count from the start of the program. Its bytes are a stored format.
struct ProgramEvent {
  std::int64_t start_ns = 0;
  std::int64_t end_ns = 0;
  std::int64_t bytes = 0;
  std::uint32_t label = 0;  ///< Into `labels`.
  std::uint32_t lane = 0;   ///< Into `lanes`.
  /// Within one process, ties work on a GPU to the call that asked for it; 0 if none.
  std::uint32_t correlation = 0;
  std::uint32_t site = 0;          ///< Of a call, into `sites`. Only a sample of the calls has one.
  std::uint64_t host_address = 0;  ///< Of an upload's source or a download's target; 0 if unknown.

  [[nodiscard]] std::int64_t duration_ns() const { return end_ns - start_ns; }
  bool operator==(const ProgramEvent&) const = default;
};

struct TracedProcess {
  std::int64_t pid = 0;
  std::string name;
  bool finished = false;  ///< It delivered its last record, so it neither crashed nor was killed.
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

/// An interval of a timeline.
struct Window {
  std::int64_t start_ns = 0;
  std::int64_t end_ns = 0;

  [[nodiscard]] std::int64_t duration_ns() const { return end_ns - start_ns; }
  bool operator==(const Window&) const = default;
};

struct ProgramTrace {
  /// The program's whole life, or the part that was asked for. Every event lies within it.
  Window window;
  /// By start time. A call is listed once: not the driver calls that a runtime call makes.
  std::vector<ProgramEvent> events;
  std::vector<EventLabel> labels;
  std::vector<Lane> lanes;
  std::vector<std::string> sites{""};  ///< Calling functions, as "blur(Frame&) at video.cu:42". 0 is none.
  std::vector<TracedProcess> processes;
  std::vector<TracedGpu> gpus;
  std::int64_t lost_records = 0;  ///< Dropped or unfinished.
  bool paging_recorded = true;
  std::vector<std::string> warnings;  ///< What went wrong with the tracing, each with its fix.

  [[nodiscard]] const EventLabel& label_of(const ProgramEvent& event) const { return labels[event.label]; }
};

/// How a program ended.
struct Ending {
  int exit_status = 0;
  int signal = 0;  ///< The one that killed it, or 0.
};

/// What one `gtune profile` recorded.
struct Profile {
  std::string program;  ///< With its arguments, quoted for a shell.
  Ending ending;
  ProgramTrace trace;
  std::optional<CounterReport> counters;  ///< Absent unless they were asked for.
};

}  // namespace gtune
