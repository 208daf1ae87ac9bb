#include "profiler/capture/spool/spool_reader.hpp"

#include <algorithm>
#include <cstring>
#include <tuple>
#include <unordered_map>
#include <utility>

#include "common/files.hpp"
#include "profiler/capture/code/annotated_cubin.hpp"
#include "profiler/capture/demangle.hpp"
#include "profiler/capture/timeline.hpp"

namespace gtune {
namespace {

/// A marker follows a kernel with no children by less than this.
constexpr std::int64_t kShortestChildNs = 15'000;

/// The GPU's records of each marked launch and its marker, in order of time.
std::vector<std::vector<TraceEvent*>> marked_launches_among(std::span<TraceEvent> events,
                                                            const Trace& trace) {
  std::unordered_map<std::uint32_t, std::size_t> indices;
  for (const TraceEvent& event : events) {
    if (is_completion_marker(trace.label_of(event))) indices.try_emplace(event.correlation, indices.size());
  }
  std::vector<std::vector<TraceEvent*>> launches(indices.size());
  for (TraceEvent& event : events) {
    const auto index = indices.find(event.correlation);
    if (index != indices.end() && trace.lanes[event.lane].gpu) launches[index->second].push_back(&event);
  }
  for (std::vector<TraceEvent*>& work : launches) std::ranges::stable_sort(work, {}, &TraceEvent::start_ns);
  return launches;
}

/// The intervals between a launch and its marker in which none of its recorded work ran. Each has the label,
/// the lane and the correlation of the kernel that it follows.
std::vector<TraceEvent> gaps_in(const std::vector<TraceEvent*>& work, const Trace& trace) {
  std::vector<TraceEvent> gaps;
  const TraceEvent* kernel = nullptr;
  std::int64_t free_ns = 0;
  for (const TraceEvent* next : work) {
    if (kernel != nullptr && next->start_ns > free_ns) {
      TraceEvent& gap = gaps.emplace_back(*kernel);
      gap.start_ns = free_ns;
      gap.end_ns = next->start_ns;
    }
    if (trace.activity_of(*next) == Activity::kKernel) kernel = next;
    free_ns = std::max(free_ns, next->end_ns);
  }
  return gaps;
}

/// One of a process's own tables. An entry moves into the trace's when an event first uses it.
template <class Entry>
class ProcessTable {
 public:
  void extend(std::vector<Entry>& entries) {
    for (Entry& entry : entries) slots_.push_back({std::move(entry)});
  }

  [[nodiscard]] bool has(std::uint32_t index) const { return index < slots_.size(); }
  [[nodiscard]] const Entry& at(std::uint32_t index) const { return slots_[index].entry; }

  std::uint32_t in_trace(std::uint32_t index, const auto& adopt) {
    Slot& slot = slots_[index];
    if (!slot.in_trace) slot.in_trace = adopt(slot.entry);
    return *slot.in_trace;
  }

 private:
  struct Slot {
    Entry entry;
    std::optional<std::uint32_t> in_trace;
  };
  std::vector<Slot> slots_;
};

struct ProcessTables {
  ProcessTable<EventLabel> labels;
  ProcessTable<Lane> lanes;
  ProcessTable<Caller> callers;
  ProcessTable<Operands> operands;
  ProcessTable<DeviceInfo> gpus;
};

template <class Entry, class Order>
std::uint32_t index_once(const Entry& entry, std::map<Entry, std::uint32_t, Order>& indices,
                         std::vector<Entry>& table) {
  const auto [place, is_new] = indices.try_emplace(entry, table.size());
  if (is_new) table.push_back(entry);
  return place->second;
}

class TraceAssembler {
 public:
  TraceAssembler(Window window, std::size_t most_events) : trace_{.window = window} {
    trace_.events.reserve(most_events);  // Pages that stay untouched cost nothing.
  }

  void add_process(const SpoolFile& file) {
    const std::size_t first_event = trace_.events.size();
    process_ = {};
    std::optional<SpoolBatch> last;
    const bool sound = read_batches(file, [&](SpoolBatch& batch) {
      if (!add_batch(batch)) return false;
      last = {.process = batch.process, .time_ns = batch.time_ns, .under_way = batch.under_way};
      return true;
    });
    if (file.write_error != 0) {
      warn("the trace stops early, since it could not be written to " +
           file.path.parent_path().parent_path().string() + " (" + std::strerror(file.write_error) +
           "); point TMPDIR to a folder with room, or trace less with --duration");
    }
    if (!sound)
      warn("the trace stops early, since its temporary file was damaged; profile the program again");
    if (!last) return;
    // The process ran on unrecorded, which must not pass for an idle GPU.
    if (Window& window = trace_.window; file.write_error != 0 || !sound)
      window.end_ns = std::clamp(last->time_ns, window.start_ns, window.end_ns);
    for (TraceEvent& event : last->under_way) {
      event.end_ns = std::max(event.start_ns, last->time_ns);
      add_event(event);
    }
    trace_.processes.push_back(std::move(last->process));
    correct_skew(std::span{trace_.events}.subspan(first_event), trace_.labels, trace_.lanes);
    replace_markers_by_work(first_event);
  }

  void add_source_lines(const std::string& cubin) {
    const AnnotatedCubin annotated{cubin};
    for (const CubinSymbol& function : annotated.functions()) {
      if (const auto kernel = trace_.code.find(demangled(function.name)); kernel != trace_.code.end())
        kernel->second = annotated.code_of(function.name);
    }
  }

  Trace finish() && {
    label_indices_.clear();
    CallSites sites = name_call_sites(callers_, trace_.labels);
    trace_.sites = std::move(sites.sites);
    const Window window = trace_.window;
    std::erase_if(trace_.events, [&](const TraceEvent& event) { return !overlaps(event, window); });
    for (TraceEvent& event : trace_.events) {
      event.start_ns = std::max(event.start_ns, window.start_ns);
      event.end_ns = std::min(event.end_ns, window.end_ns);
      if (event.site != 0) event.site = sites.of_caller[event.site - 1];
    }
    // Of two that start together, the one that encloses the other comes first.
    std::ranges::sort(trace_.events, [](const TraceEvent& a, const TraceEvent& b) {
      return std::tie(a.start_ns, b.end_ns, a.lane, a.label) <
             std::tie(b.start_ns, a.end_ns, b.lane, b.label);
    });
    return std::move(trace_);
  }

 private:
  void add_prefix(std::string_view prefix, TraceEvent& kernel) {
    const EventLabel label{Activity::kKernel, std::string{prefix} + trace_.label_of(kernel).name};
    kernel.label = index_once(label, label_indices_, trace_.labels);
  }

  /// Returns the work that no record shows, unless it can be added to the kernel that it follows.
  std::vector<TraceEvent> complete_graph(const std::vector<TraceEvent*>& work) {
    for (TraceEvent* event : work) {
      if (trace_.activity_of(*event) == Activity::kKernel) add_prefix(kGraphFrom, *event);
    }
    std::vector<TraceEvent> rest;
    for (const TraceEvent& gap : gaps_in(work, trace_)) {
      const auto before = std::ranges::find_if(work, [&](const TraceEvent* event) {
        return event->label == gap.label && event->end_ns == gap.start_ns;
      });
      if (before == work.end()) {
        rest.push_back(gap);
      } else {
        (*before)->end_ns = gap.end_ns;
      }
    }
    return rest;
  }

  std::vector<TraceEvent> children_of(const std::vector<TraceEvent*>& work) {
    std::vector<TraceEvent> children = gaps_in(work, trace_);
    std::erase_if(children, [](const TraceEvent& gap) { return gap.duration_ns() < kShortestChildNs; });
    for (TraceEvent& child : children) add_prefix(kChildrenOf, child);
    return children;
  }

  void replace_markers_by_work(std::size_t first_event) {
    if (std::ranges::none_of(trace_.labels, is_completion_marker)) return;
    std::vector<TraceEvent>& events = trace_.events;
    std::vector<TraceEvent> unrecorded;
    for (const auto& work : marked_launches_among(std::span{events}.subspan(first_event), trace_)) {
      const bool is_graph = std::ranges::any_of(
          work, [&](const TraceEvent* event) { return trace_.label_of(*event).name == kGraphMarker; });
      std::ranges::copy(is_graph ? complete_graph(work) : children_of(work), std::back_inserter(unrecorded));
    }
    std::erase_if(events,
                  [&](const TraceEvent& event) { return is_completion_marker(trace_.label_of(event)); });
    events.insert(events.end(), unrecorded.begin(), unrecorded.end());
  }

  bool add_batch(SpoolBatch& batch) {
    process_.labels.extend(batch.labels);
    process_.lanes.extend(batch.lanes);
    process_.callers.extend(batch.callers);
    process_.operands.extend(batch.operands);
    for (NamedCode& kernel : batch.code)
      trace_.code.try_emplace(demangled(kernel.symbol), std::move(kernel.code));
    process_.gpus.extend(batch.gpus);
    const auto is_described = [&](const TraceEvent& event) {
      return process_.labels.has(event.label) && process_.lanes.has(event.lane) &&
             (event.site == 0 || process_.callers.has(event.site - 1));
    };
    if (!std::ranges::all_of(batch.events, is_described) ||
        !std::ranges::all_of(batch.under_way, is_described)) {
      return false;
    }
    for (const TraceEvent& event : batch.events) add_event(event);
    trace_.lost_records += batch.lost_records;
    if (batch.paging_refused) trace_.paging_recorded = false;
    for (const std::string& warning : batch.warnings) warn(warning);
    return true;
  }

  void add_event(TraceEvent event) {
    if (!overlaps(event, trace_.window)) return;
    if (const auto gpu = process_.lanes.at(event.lane).gpu; gpu && !process_.gpus.has(*gpu)) {
      ++trace_.lost_records;
      return;
    }
    event.label = process_.labels.in_trace(event.label, [&](EventLabel& label) {
      if (label.activity == Activity::kKernel) label.name = demangled(label.name);
      return index_once(std::exchange(label, {}), label_indices_, trace_.labels);
    });
    event.lane = process_.lanes.in_trace(event.lane, [&](const Lane& lane) { return adopt_lane(lane); });
    if (event.site != 0) {
      event.site = 1 + process_.callers.in_trace(event.site - 1, [&](const Caller& caller) {
        return index_once(caller, caller_indices_, callers_);
      });
    }
    if (event.memory != 0 && trace_.activity_of(event) == Activity::kApiCall)
      event.memory = adopt_operands(event.memory - 1);
    trace_.events.push_back(event);
  }

  std::uint32_t adopt_operands(std::uint32_t index) {
    if (!process_.operands.has(index)) return 0;
    return process_.operands.in_trace(index, [&](Operands& operands) {
      trace_.operands.push_back(std::move(operands));
      return trace_.operands.size() - 1;
    });
  }

  std::uint32_t adopt_lane(Lane lane) {
    lane.process = trace_.processes.size();
    if (lane.gpu) {
      const DeviceInfo& gpu = process_.gpus.at(*lane.gpu);
      const auto known = std::ranges::find(trace_.gpus, gpu, &TracedGpu::device);
      lane.gpu = known - trace_.gpus.begin();
      if (known == trace_.gpus.end()) trace_.gpus.push_back({.device = gpu});
    }
    trace_.lanes.push_back(lane);
    return trace_.lanes.size() - 1;
  }

  void warn(const std::string& warning) {
    if (std::ranges::count(trace_.warnings, warning) == 0) trace_.warnings.push_back(warning);
  }

  Trace trace_;
  ProcessTables process_;
  std::map<EventLabel, std::uint32_t, LabelOrder> label_indices_;
  std::vector<Caller> callers_;
  std::map<Caller, std::uint32_t> caller_indices_;
};

}  // namespace

Trace read_spool(const std::filesystem::path& folder, Window window) {
  const std::vector<SpoolFile> files = spool_files(folder);
  std::size_t most_events = 0;
  for (const SpoolFile& file : files) most_events += file.bytes / sizeof(TraceEvent);
  TraceAssembler assembler{window, most_events};
  for (const SpoolFile& file : files) assembler.add_process(file);
  for (const std::filesystem::path& cubin : kept_cubins(folder))
    assembler.add_source_lines(read_or_empty(cubin));
  return std::move(assembler).finish();
}

}  // namespace gtune
