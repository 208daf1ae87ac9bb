#include "viewer/models/timeline.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "common/symbol_names.hpp"
#include "common/units.hpp"
#include "viewer/models/content.hpp"
#include "viewer/models/pages.hpp"

namespace gtune::viewer {
namespace {

constexpr std::size_t kMostTiers = 6;

/// In their order from the top.
enum class Track : std::uint8_t {
  kRanges,
  kCalls,
  kHostCopies,
  kTracer,
  kUploads,
  kDownloads,
  kPaging,
  kStream
};
constexpr auto names_of(Track /*tag*/) {
  return names("ranges", "host calls", "host copies", "tracer", "upload engine", "download engine", "paging",
               "stream");
}

struct Look {
  Track track;
  Ink ink;
};

/// By Activity.
constexpr std::array<Look, names_of(Activity{}).size()> kLooks{{{Track::kUploads, Ink::kUpload},
                                                                {Track::kDownloads, Ink::kDownload},
                                                                {Track::kStream, Ink::kCompute},
                                                                {Track::kStream, Ink::kCompute},
                                                                {Track::kPaging, Ink::kUpload},
                                                                {Track::kPaging, Ink::kDownload},
                                                                {Track::kPaging, Ink::kUpload},
                                                                {Track::kCalls, Ink::kHost},
                                                                {Track::kHostCopies, Ink::kHost},
                                                                {Track::kTracer, Ink::kIdle},
                                                                {Track::kRanges, Ink::kRange}}};

Look look_of(Activity activity) { return kLooks.at(static_cast<std::size_t>(activity)); }

BarKind kind_of(const EventLabel& label, bool transfers_hidden) {
  const bool is_kernel = label.activity == Activity::kKernel;
  BarKind kind{is_kernel ? short_name(label.name) : label.name,
               std::string{name(label.activity)},
               {is_kernel && transfers_hidden ? Ink::kHiddenCopies : look_of(label.activity).ink}};
  if (label.launch) {
    kind.details += fmt::format(", {}, {} registers", launch_text(*label.launch), label.launch->registers);
  }
  return kind;
}

/// Sorts bars, given in the order of their starts, into rows.
class RowPacker {
 public:
  struct Place {
    bool on_gpu = false;
    std::uint32_t owner = 0;  ///< A process or a GPU.
    Track track = Track::kCalls;
    std::int64_t id = 0;  ///< A thread or a stream.
    std::uint32_t process = 0;

    auto operator<=>(const Place&) const = default;
  };

  explicit RowPacker(Timeline& timeline) : timeline_{timeline} {}

  void add(const Place& place, Bar bar) {
    std::vector<std::vector<Bar>>& tiers = tiers_[place];
    auto tier =
        std::ranges::find_if(tiers, [&](const auto& bars) { return bars.back().end_us <= bar.start_us; });
    if (tier == tiers.end() && tiers.size() < kMostTiers) {
      tiers.push_back({bar});
    } else if (tier == tiers.end()) {
      ++timeline_.covered;
    } else {
      const Bar& last = tier->back();
      bar.busy_before_us = last.busy_before_us + last.end_us - last.start_us;
      tier->push_back(bar);
    }
  }

  template <class Title>
  void finish(const Title& title_of) {
    for (auto& [place, tiers] : tiers_) {
      std::string title = title_of(place);
      for (std::vector<Bar>& bars : tiers) {
        bars.shrink_to_fit();
        timeline_.rows.push_back({std::exchange(title, {}), std::move(bars)});
      }
    }
  }

 private:
  Timeline& timeline_;
  std::map<Place, std::vector<std::vector<Bar>>> tiers_;
};

std::string title_of(const RowPacker::Place& place) {
  return place.track == Track::kStream ? fmt::format("stream {}", place.id) : std::string{name(place.track)};
}

const Bar* typical_of(const Bar* first, const Bar* end) {
  constexpr std::ptrdiff_t kLookedAt = 8;
  return std::max_element(first, first + std::min(end - first, kLookedAt), [](const Bar& a, const Bar& b) {
    return a.end_us - a.start_us < b.end_us - b.start_us;
  });
}

}  // namespace

Timeline timeline_of(const Trace& trace) {
  Timeline timeline{{in_us(trace.window.start_ns), in_us(trace.window.end_ns)}};
  for (const EventLabel& label : trace.labels)
    timeline.kinds.push_back(kind_of(label, trace.transfers_hidden));
  RowPacker packer{timeline};
  for (const TraceEvent& event : trace.events) {
    const Lane& lane = trace.lanes[event.lane];
    const Activity activity = trace.label_of(event).activity;
    const Bar bar{in_us(event.start_ns), in_us(event.end_ns), 0, event.bytes, event.label};
    const Track track = look_of(activity).track;
    if (!lane.gpu) {
      packer.add({false, lane.process, track, lane.id.value_or(0), lane.process}, bar);
      continue;
    }
    if (track != Track::kStream) packer.add({true, *lane.gpu, track}, bar);
    if (track == Track::kStream || is_transfer(activity))
      packer.add({true, *lane.gpu, Track::kStream, lane.id.value_or(0), lane.process}, bar);
  }
  const auto threads = std::ranges::count_if(trace.lanes, [](const Lane& lane) { return !lane.gpu; });
  packer.finish([&](const RowPacker::Place& place) {
    std::string title = title_of(place);
    if (!place.on_gpu) return threads > 1 ? fmt::format("{}, thread {}", title, place.id) : title;
    if (place.track == Track::kStream && trace.processes.size() > 1)
      title += fmt::format(", process {}", trace.processes[place.process].pid);
    return trace.gpus.size() > 1 ? fmt::format("GPU {}, {}", place.owner, title) : title;
  });
  return timeline;
}

std::vector<Patch> patches_of(const TimelineRow& row, Span view_us, double resolution_us) {
  std::vector<Patch> patches;
  const Bar* const end = row.bars.data() + row.bars.size();
  const Bar* first = std::ranges::lower_bound(row.bars.data(), end, view_us.low, {}, &Bar::end_us);
  while (first != end && first->start_us <= view_us.high) {
    const Bar* after =
        std::ranges::upper_bound(first + 1, end, first->start_us + resolution_us, {}, &Bar::end_us);
    const Bar& last = *(after - 1);
    const double busy_us = last.busy_before_us + last.end_us - last.start_us - first->busy_before_us;
    patches.push_back({first->start_us, last.end_us, typical_of(first, after), after - first,
                       std::min(1.0, busy_us / resolution_us)});
    first = after;
  }
  return patches;
}

std::string tip_of(const Timeline& timeline, const Patch& patch) {
  const BarKind& kind = timeline.kinds[patch.bar->kind];
  const double duration_us = patch.bar->end_us - patch.bar->start_us;
  std::string tip = fmt::format("{}\n{}\n{}, from {:.1f} µs", kind.name, kind.details,
                                format_time(duration_us), patch.bar->start_us);
  if (patch.bar->bytes > 0 && duration_us > 0) {
    tip += fmt::format("\n{} at {} GB/s", format_bytes(patch.bar->bytes),
                       format_number(static_cast<double>(patch.bar->bytes) / duration_us / 1e3));
  }
  return patch.count > 1 ? fmt::format("{}\nand {} more here: zoom in", tip, patch.count - 1) : tip;
}

Chart chart_of(std::shared_ptr<const Timeline> timeline, std::string title, std::string caption) {
  std::vector<std::string> titles;
  for (const TimelineRow& row : timeline->rows) titles.push_back(row.title);
  if (timeline->covered > 0)
    caption += fmt::format(" {} events are hidden behind others.", timeline->covered);
  Chart chart{std::move(title),
              std::move(caption),
              {.title = "time", .quantity = Quantity::kMicroseconds, .range = timeline->extent_us},
              axis_of_rows(titles)};
  for (const auto& [ink, meaning] : {std::pair{Ink::kHost, "host"},
                                     {Ink::kUpload, "upload"},
                                     {Ink::kCompute, "compute"},
                                     {Ink::kHiddenCopies, "kernel with its copies"},
                                     {Ink::kDownload, "download"},
                                     {Ink::kRange, "NVTX range"}}) {
    if (std::ranges::count(timeline->kinds, Colour{ink}, &BarKind::colour) > 0)
      chart.name_colour(meaning, {ink});
  }
  chart.timeline = std::move(timeline);
  chart.wide = chart.zooms = true;
  return chart;
}

Content timeline_page(const SweepFocus& focus, const Picks& picks) {
  const SweepView& sweep = focus.sweep;
  if (!sweep.on_gpu()) return {.notes = {"This sweep tuned the CPU, which is not traced."}};
  if (focus.winner == nullptr) return {.notes = {"No configuration of this workload has passed."}};
  Content content;
  const auto add = [&](const char* who, const TrialBrief* trial) {
    const std::optional<Trace> trace = trial == nullptr ? std::nullopt : sweep.store().trace(trial->id);
    if (!trace) return false;
    std::string title = fmt::format("{}: one call takes {}, and {} when traced", who,
                                    format_time(trial->median_us), format_time(trace->duration_us()));
    if (trace->lost_records > 0) title += fmt::format("; {} records were lost", trace->lost_records);
    content.charts.push_back(chart_of(
        std::make_shared<Timeline>(timeline_of(*trace)), title,
        fmt::format("Trial {}: {}", static_cast<std::int64_t>(trial->id), sweep.config_text(*trial))));
    return true;
  };
  const TrialBrief* baseline = sweep.baseline_for(*focus.winner);
  add("Baseline", baseline);
  const bool wants_another = focus.selected != focus.winner && focus.selected != baseline;
  if (!wants_another || !add("Selected", focus.selected)) {
    add("Winner", focus.winner);
    if (wants_another)
      content.notes.emplace_back(
          "The selected trial has no trace: a sweep traces only the best trial in each memory mode.");
  }
  if (content.charts.empty()) {
    return {.notes = {sweep.run().finished
                          ? "Nothing here was traced. `gtune doctor` says whether CUPTI works."
                          : "A sweep traces its winners near its end."}};
  }
  if (content.charts.size() > 1 && content.pick(picks, "Time axes", {"separate", "shared"}) == "shared") {
    const double longest_us =
        std::max(content.charts[0].timeline->extent_us.high, content.charts[1].timeline->extent_us.high);
    for (Chart& chart : content.charts) chart.x.range = {0, longest_us};
  }
  return content;
}

}  // namespace gtune::viewer
