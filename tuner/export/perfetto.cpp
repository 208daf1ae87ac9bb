#include "tuner/export/formats.hpp"

#include <fmt/format.h>

#include <map>
#include <queue>
#include <unordered_map>

#include "common/files.hpp"
#include "common/symbol_names.hpp"
#include "db/records/json_support.hpp"

namespace gtune {
namespace {

/// Perfetto drops an event that overlaps another on its track without lying inside it. This spreads a lane's
/// events, taken by start time, over as many rows as that needs.
class RowPacker {
 public:
  /// Row 0 takes an event that may nest inside those that are open there; the others take one at a time.
  std::size_t row_for(const TraceEvent& event, bool may_nest) {
    while (!open_ends_.empty() && open_ends_.back() <= event.start_ns) open_ends_.pop_back();
    if (open_ends_.empty() ||
        (may_nest && event.end_ns <= open_ends_.back() && open_ends_.size() < kDeepest)) {
      open_ends_.push_back(event.end_ns);
      return 0;
    }
    for (; !busy_.empty() && busy_.top().first <= event.start_ns; busy_.pop()) free_.push(busy_.top().second);
    if (free_.empty()) free_.push(busy_.size() + 1);
    const std::size_t row = free_.top();
    free_.pop();
    busy_.emplace(event.end_ns, row);
    return row;
  }

 private:
  /// Perfetto has a limit too.
  static constexpr std::size_t kDeepest = 100;

  template <class Item>
  using LeastFirst = std::priority_queue<Item, std::vector<Item>, std::greater<>>;

  std::vector<std::int64_t> open_ends_;
  LeastFirst<std::pair<std::int64_t, std::size_t>> busy_;  ///< Rows, by when they fall free.
  LeastFirst<std::size_t> free_;
};

/// A set of correlations. They come in runs, so each takes about a bit.
class CallSet {
 public:
  void add(std::uint64_t call) { words_[call / 64] |= bit_of(call); }

  [[nodiscard]] bool has(std::uint64_t call) const {
    const auto word = words_.find(call / 64);
    return word != words_.end() && (word->second & bit_of(call)) != 0;
  }

 private:
  static std::uint64_t bit_of(std::uint64_t call) { return std::uint64_t{1} << (call % 64); }

  std::unordered_map<std::uint64_t, std::uint64_t> words_;
};

/// The start of each event with this label, up to the inside of its `args`.
std::string opening_of(const EventLabel& label) {
  const bool is_kernel = label.activity == Activity::kKernel;
  std::string text = fmt::format(R"({{"ph":"X","cat":"{}","name":{},"args":{{)", name(label.activity),
                                 json_text(is_kernel ? short_name(label.name) : label.name));
  if (!is_kernel) return text;
  text += R"("kernel":)" + json_text(label.name);
  if (const auto& shape = label.launch) {
    text += fmt::format(R"(,"grid":[{}],"block":[{}],"registers":{},"local_bytes":{},"shared_bytes":{})",
                        fmt::join(shape->grid, ","), fmt::join(shape->block, ","), shape->registers,
                        shape->local_bytes, shape->shared_bytes);
  }
  return text;
}

class TimelineWriter {
 public:
  TimelineWriter(const Trace& trace, const Append& append)
      : trace_{trace}, append_{append}, tracks_(2 * trace.lanes.size()) {
    for (const EventLabel& label : trace.labels) openings_.push_back(opening_of(label));
    for (const CallSite& site : trace.sites) sites_.push_back(json_text(site.function));
  }

  void write() {
    text_ = R"({"displayTimeUnit":"ns","traceEvents":[)";
    for (const TraceEvent& event : trace_.events) {
      add(event);
      if (text_.size() < kPieceBytes) continue;
      append_(text_);
      text_.clear();
    }
    append_(text_ + "\n]}\n");
  }

 private:
  static constexpr std::size_t kPieceBytes = 1U << 20U;

  struct Track {
    RowPacker packer;
    std::vector<std::string> rows;  ///< Each one's `pid` and `tid`, as members.
  };

  void add(const TraceEvent& event) {
    const std::string& place = place_of(event);
    begin_item(openings_[event.label]);
    if (event.bytes != 0) {
      begin_argument(R"("bytes":)");
      add_number(event.bytes);
    }
    if (event.site != 0) {
      begin_argument(R"("caller":)");
      text_ += sites_[event.site];
    }
    text_ += R"(},"ts":)";
    add_microseconds(event.start_ns);
    text_ += R"(,"dur":)";
    add_microseconds(event.duration_ns());
    text_ += place;
    add_flow(event);
    text_ += '}';
  }

  /// An arrow leads from a call to each piece of its work, unless the call lies before the window.
  void add_flow(const TraceEvent& event) {
    if (event.correlation == 0) return;
    const Lane& lane = trace_.lanes[event.lane];
    const std::uint64_t call = std::uint64_t{lane.process} << 32U | event.correlation;
    if (trace_.label_of(event).activity == Activity::kApiCall) {
      calls_.add(call);
      text_ += R"(,"flow_out":true,"bind_id":)";
    } else if (lane.gpu && calls_.has(call)) {
      text_ += R"(,"flow_in":true,"bind_id":)";
    } else {
      return;
    }
    add_number(static_cast<std::int64_t>(call));
  }

  /// Ranges have a track beside their thread's. Work on a GPU never nests: what overlaps ran side by side.
  const std::string& place_of(const TraceEvent& event) {
    const Lane& lane = trace_.lanes[event.lane];
    const bool is_range = trace_.label_of(event).activity == Activity::kRange;
    Track& track = tracks_[2 * std::size_t{event.lane} + (is_range ? 1 : 0)];
    const std::size_t row = track.packer.row_for(event, !lane.gpu);
    if (row < track.rows.size()) return track.rows[row];

    std::string title = lane.gpu ? "Stream" : "Thread";
    if (lane.id) title += fmt::format(" {}", *lane.id);
    if (lane.gpu && !lane.id) title = "Paging";
    if (is_range) title += " NVTX";
    if (row > 0) title += fmt::format(" ({})", row + 1);
    const int group = group_of(lane);
    track.rows.push_back(fmt::format(R"(,"pid":{},"tid":{})", group, ++last_id_));
    add_title("thread_name", title, track.rows.back());
    return track.rows.back();
  }

  /// Perfetto shows a process's threads together, so its work on each GPU is a "process" too.
  int group_of(const Lane& lane) {
    const auto [group, is_new] = groups_.try_emplace({lane.process, lane.gpu});
    if (!is_new) return group->second;
    const TracedProcess& process = trace_.processes[lane.process];
    std::string title = fmt::format("{} (pid {})", process.name, process.pid);
    if (lane.gpu) title += fmt::format(" on GPU {}: {}", *lane.gpu, trace_.gpus[*lane.gpu].device.name);
    group->second = ++last_id_;
    add_title("process_name", title, fmt::format(R"(,"pid":{})", group->second));
    return group->second;
  }

  void add_title(std::string_view kind, const std::string& title, const std::string& place) {
    begin_item(
        fmt::format(R"({{"ph":"M","name":"{}","args":{{"name":{}}}{}}})", kind, json_text(title), place));
  }

  void begin_item(const std::string& start) {
    text_ += std::exchange(separator_, ",\n");
    text_ += start;
  }

  void begin_argument(std::string_view key) {
    if (text_.back() != '{') text_ += ',';
    text_ += key;
  }

  void add_number(std::int64_t number) { text_ += fmt::format_int{number}.c_str(); }

  /// Exactly, or events that only touch would overlap. Perfetto has no time below 0.
  void add_microseconds(std::int64_t nanoseconds) {
    nanoseconds = std::max<std::int64_t>(nanoseconds, 0);
    add_number(nanoseconds / 1000);
    text_ += '.';
    for (const int unit : {100, 10, 1}) text_ += static_cast<char>('0' + nanoseconds / unit % 10);
  }

  const Trace& trace_;
  const Append& append_;
  std::vector<Track> tracks_;
  std::vector<std::string> openings_;
  std::vector<std::string> sites_;
  std::map<std::pair<std::uint32_t, std::optional<std::uint32_t>>, int> groups_;
  CallSet calls_;
  int last_id_ = 0;
  std::string text_;
  std::string_view separator_ = "\n";
};

}  // namespace

void write_perfetto(const std::filesystem::path& file, const Trace& trace) {
  stream_file_atomically(file, [&](const Append& append) { TimelineWriter{trace, append}.write(); });
}

}  // namespace gtune
