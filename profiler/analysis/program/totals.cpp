#include "profiler/analysis/program/program_findings.hpp"

#include <algorithm>
#include <bit>
#include <map>
#include <unordered_map>

#include "profiler/analysis/call/operators.hpp"
#include "profiler/analysis/intervals.hpp"

namespace gtune {
namespace {

void merge(Total& total, const Total& more) {
  total.min_us = total.count == 0 ? more.min_us : std::min(total.min_us, more.min_us);
  total.max_us = std::max(total.max_us, more.max_us);
  total.count += more.count;
  total.total_us += more.total_us;
}

void count_in(Total& total, const TraceEvent& event) {
  const double time_us = in_us(event.duration_ns());
  merge(total, {{}, 1, time_us, time_us, time_us});
}

template <class Key, class Row>
std::vector<Row> longest_first(std::map<Key, Row>& rows) {
  std::vector<Row> sorted;
  sorted.reserve(rows.size());
  for (auto& [key, row] : rows) sorted.push_back(std::move(row));
  std::ranges::stable_sort(sorted, std::greater{}, &Row::total_us);
  return sorted;
}

/// For each label of a range, the time of the work that was launched inside one.
std::vector<double> gpu_us_in_ranges(const LinkedTrace& trace) {
  const std::vector<EventLabel>& labels = trace.trace().labels;
  std::vector<double> gpu_us(labels.size());
  if (std::ranges::count(labels, Activity::kRange, &EventLabel::activity) == 0) return gpu_us;
  std::vector<double> launched_us(trace.events().size());
  for (const TraceEvent& event : trace.events()) {
    const TraceEvent* call = is_stream_work(trace.activity(event)) ? trace.call_of(event) : nullptr;
    if (call != nullptr) launched_us[trace.index_of(*call)] += in_us(event.duration_ns());
  }
  // A range has what its thread launched by its end, less what it had launched by its start.
  struct Thread {
    double launched_us = 0;
    std::multimap<std::int64_t, std::uint32_t> open;  ///< Labels, by when they close.
  };
  std::vector<Thread> threads(trace.trace().lanes.size());
  const auto close_until = [&](Thread& thread, std::int64_t time_ns) {
    for (auto& open = thread.open; !open.empty() && open.begin()->first <= time_ns; open.erase(open.begin()))
      gpu_us[open.begin()->second] += thread.launched_us;
  };
  for (const TraceEvent& event : trace.events()) {
    Thread& thread = threads[event.lane];
    close_until(thread, event.start_ns);
    thread.launched_us += launched_us[trace.index_of(event)];
    if (trace.activity(event) != Activity::kRange) continue;
    gpu_us[event.label] -= thread.launched_us;
    thread.open.emplace(event.end_ns, event.label);
  }
  for (Thread& thread : threads) close_until(thread, trace.trace().window.end_ns);
  return gpu_us;
}

std::vector<LineTotal> line_totals_of(const LinkedTrace& trace) {
  std::vector<std::string> operators;
  for (const EventLabel& label : trace.trace().labels)
    operators.push_back(label.activity == Activity::kRange ? jax_operator_of(label.name)
                                                           : cupy_operator_of(label.name));
  std::vector<const TraceEvent*> last_marked(trace.trace().lanes.size());
  std::unordered_map<const TraceEvent*, std::uint32_t> range_of_call;
  std::map<std::pair<std::string_view, std::string_view>, LineTotal> lines;
  for (const TraceEvent& event : trace.events()) {
    const Activity activity = trace.activity(event);
    const TraceEvent*& range = last_marked[event.lane];
    if (activity == Activity::kRange && !operators[event.label].empty()) range = &event;
    if (activity == Activity::kApiCall && range != nullptr && event.start_ns < range->end_ns)
      range_of_call[&event] = range->label;
    const TraceEvent* call = is_stream_work(activity) ? trace.call_of(event) : nullptr;
    if (call == nullptr || !trace.site_of(*call).source.is_known()) continue;
    const CallSite& site = trace.site_of(*call);
    const auto marked = range_of_call.find(call);
    const std::string& name = !site.framework_operator.empty()
                                  ? site.framework_operator
                                  : operators[marked != range_of_call.end() ? marked->second : event.label];
    LineTotal& line = lines[{site.function, name}];
    if (line.count == 0) line = {{site.function}, {site.function, site.source, site.framework, name}};
    count_in(line, event);
  }
  return longest_first(lines);
}

void add_copy(CopyTotal& copies, const TraceEvent& copy, const EventLabel& label) {
  if (copies.count == 0) copies = {{label.name}, label.activity, 0, copy.bytes, copy.bytes};
  count_in(copies, copy);
  copies.bytes += copy.bytes;
  copies.smallest_bytes = std::min(copies.smallest_bytes, copy.bytes);
  copies.largest_bytes = std::max(copies.largest_bytes, copy.bytes);
}

}  // namespace

Totals totals_of(const LinkedTrace& trace) {
  const Trace& program = trace.trace();
  Totals totals{.gpu_us = std::vector<double>(program.gpus.size())};
  std::vector<Total> by_label(program.labels.size());
  std::map<std::pair<std::uint32_t, int>, CopyTotal> copies;
  for (const TraceEvent& event : program.events) {
    const EventLabel& label = program.label_of(event);
    const std::optional<std::uint32_t> gpu = program.lanes[event.lane].gpu;
    if (gpu && is_stream_work(label.activity)) totals.gpu_us[*gpu] += in_us(event.duration_ns());
    if (event.bytes == 0) {
      count_in(by_label[event.label], event);
    } else {
      add_copy(copies[{event.label, (std::bit_width(static_cast<std::uint64_t>(event.bytes)) - 1) / 4}],
               event, label);
    }
  }

  const std::vector<double> gpu_us = gpu_us_in_ranges(trace);
  std::map<std::string_view, KernelTotal> kernels;
  std::map<std::string_view, double> longest_shape_us;
  std::map<std::string_view, Total> calls;
  std::map<std::string_view, Total> overheads;
  std::map<std::string_view, RangeTotal> ranges;
  for (std::size_t i = 0; i < by_label.size(); ++i) {
    if (by_label[i].count == 0) continue;
    const EventLabel& label = program.labels[i];
    const auto row_in = [&](auto& rows) -> auto& {
      auto& row = rows[label.name];
      row.name = label.name;
      merge(row, by_label[i]);
      return row;
    };
    if (label.activity == Activity::kApiCall) row_in(calls);
    if (label.activity == Activity::kOverhead && label.name != kPythonSample && label.name != kHostFault)
      row_in(overheads);
    if (label.activity == Activity::kRange) row_in(ranges).gpu_us += gpu_us[i];
    if (label.activity != Activity::kKernel) continue;
    KernelTotal& kernel = row_in(kernels);
    ++kernel.shapes;
    if (double& longest_us = longest_shape_us[label.name]; by_label[i].total_us >= longest_us) {
      longest_us = by_label[i].total_us;
      kernel.launch = label.launch;
    }
  }
  totals.kernels = longest_first(kernels);
  totals.copies = longest_first(copies);
  totals.lines = line_totals_of(trace);
  totals.calls = longest_first(calls);
  totals.overheads = longest_first(overheads);
  totals.ranges = longest_first(ranges);
  return totals;
}

}  // namespace gtune
