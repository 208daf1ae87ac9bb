// A spool is a folder with a file for each traced process image. A file is a series of batches, each whole in
// itself, so that whatever was written before a crash can be read.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "db/records/trace.hpp"

namespace gtune {

/// The environment variable that tells the injected library where to write, and what.
inline constexpr const char* kSpoolVariable = "GTUNE_SPOOL";

struct SpoolRequest {
  std::int64_t origin_ns = 0;  ///< The program's start on the steady clock. Spooled times count from it.
  Window window;               ///< What lies wholly outside it is not wanted.
  std::filesystem::path folder;
  bool serial = false;  ///< Kernels run one at a time.

  [[nodiscard]] std::string text() const;
  static std::optional<SpoolRequest> from_text(const char* text);
};

/// In a spool, the name of the overhead that follows a launch in its stream and bears its correlation. It
/// starts once the launch has ended, with all that it launched on the GPU.
inline constexpr std::string_view kCompletionMarker = "marking completion";
/// The same, after a graph whose kernels may lack their times.
inline constexpr std::string_view kGraphMarker = "marking a graph's completion";

[[nodiscard]] inline bool is_completion_marker(const EventLabel& label) {
  return label.activity == Activity::kOverhead &&
         (label.name == kCompletionMarker || label.name == kGraphMarker);
}

inline bool overlaps(const TraceEvent& event, Window window) {
  return event.end_ns >= window.start_ns && event.start_ns < window.end_ns;
}

/// Compares names last, since those of kernels are long.
struct LabelOrder {
  bool operator()(const EventLabel& a, const EventLabel& b) const {
    return std::tie(a.activity, a.launch, a.name) < std::tie(b.activity, b.launch, b.name);
  }
};

/// A place in a program's code, by the address that it has in its file.
struct CodeAddress {
  std::string file;
  std::uint64_t address = 0;

  auto operator<=>(const CodeAddress&) const = default;
};

using CallStack = std::vector<CodeAddress>;  ///< From the innermost call outwards.

struct PythonFunction {
  std::string file;
  std::string name;

  auto operator<=>(const PythonFunction&) const = default;
};

/// The innermost line of the user's own Python code.
struct PythonCall {
  PythonFunction function;
  int line = 0;                  ///< 0 if there is none.
  PythonFunction callee;         ///< Empty if the line calls compiled code.
  bool is_loading_data = false;  ///< It is a line of a dataset, which a DataLoader has called.

  auto operator<=>(const PythonCall&) const = default;
};

struct Caller {
  CallStack stack;
  PythonCall python;

  auto operator<=>(const Caller&) const = default;
};

struct NamedCode {
  std::string symbol;
  KernelCode code;
};

/// Mixes a value into a hash, quickly enough for every call.
constexpr std::uint64_t mixed(std::uint64_t hash, std::uint64_t value) {
  const std::uint64_t product = (hash ^ value) * 0x9e3779b97f4a7c15;
  return product ^ product >> 29U;
}

/// What a process has recorded since its last batch. The tables continue those of its earlier batches,
/// and indices count from their beginning. A batch is read in one piece, so it should not exceed some
/// megabytes.
struct SpoolBatch {
  TracedProcess process;
  std::int64_t time_ns = 0;

  std::vector<EventLabel> labels;  ///< A kernel's name may be mangled.
  std::vector<Lane> lanes;         ///< `process` is 0.
  std::vector<Caller> callers;     ///< An event's `site` is an index into these, plus 1.
  std::vector<Operands> operands;  ///< A launch call's `memory` is an index into these, plus 1.
  std::vector<NamedCode> code;
  std::vector<DeviceInfo> gpus;  ///< All that the process sees, in CUDA's order.

  std::vector<TraceEvent> events;
  std::vector<TraceEvent> under_way;  ///< All calls and ranges that have not ended by `time_ns`.
  std::int64_t lost_records = 0;
  bool paging_refused = false;
  std::vector<std::string> warnings;
};

/// Holds no descriptor between batches: a program may close those that it does not know, and reuse the
/// numbers.
class SpoolWriter {
 public:
  /// Processes are listed in the order of `start_ns`.
  SpoolWriter(const std::filesystem::path& folder, std::int64_t start_ns);

  /// False once anything could not be written, or the file has grown to 2 GB. The reader learns why.
  bool append(const SpoolBatch& batch);

  /// Lets `announced_gpus` name it while the process runs.
  void announce(const DeviceInfo& gpu) const;

 private:
  std::filesystem::path file_;
  std::string bytes_;
  std::size_t file_bytes_ = 0;
  bool failed_ = false;
};

/// Stores a cubin in the spool, unless another process has.
void keep_cubin(const std::filesystem::path& folder, std::string_view cubin);
std::vector<std::filesystem::path> kept_cubins(const std::filesystem::path& folder);

/// The UUIDs of the GPUs that any process sees.
std::vector<std::string> announced_gpus(const std::filesystem::path& folder);

struct SpoolFile {
  std::filesystem::path path;
  std::uintmax_t bytes = 0;  ///< When it was listed; it may grow.
  int write_error = 0;       ///< The errno that stopped its writer.
};

std::vector<SpoolFile> spool_files(const std::filesystem::path& folder);

/// Hands over the batches in turn, until `use` refuses one. A truncated last batch is not an error. False if
/// a batch was damaged or refused.
bool read_batches(const SpoolFile& file, const std::function<bool(SpoolBatch&)>& use);

}  // namespace gtune
