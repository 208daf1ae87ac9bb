#include "profiler/analysis/call/linked_trace.hpp"

#include <algorithm>
#include <map>
#include <utility>

namespace gtune {
namespace {

Framework framework_of(const Trace& trace) {
  std::map<Framework, int> sites{{Framework::kNone, 0}};
  for (const CallSite& site : trace.sites)
    sites[site.framework] += site.framework != Framework::kNone ? 1 : 0;
  return std::ranges::max_element(sites, {}, [](const auto& entry) { return entry.second; })->first;
}

/// By the name of a runtime or driver call.
CallKind call_kind(std::string_view name) {
  const auto has = [&](auto... parts) { return ((name.find(parts) != std::string_view::npos) || ...); };
  if (has("Graph") && !has("Launch")) return CallKind::kOther;
  if (has("Launch", "Memset")) return CallKind::kLaunch;
  if (has("Memcpy", "Prefetch")) return CallKind::kCopy;
  if (has("Synchronize", "StreamQuery", "EventQuery")) return CallKind::kWait;
  if (has("alloc", "Alloc", "Free", "HostRegister", "HostUnregister", "Create", "Destroy", "MemMap",
          "MemUnmap", "MemRelease", "MemSetAccess", "MemAddress", "DeviceReset", "CtxReset", "CtxRetain",
          "CtxRelease")) {
    return CallKind::kAllocation;
  }
  return CallKind::kOther;
}

}  // namespace

LinkedTrace::LinkedTrace(const Trace& trace)
    : trace_{trace}, framework_{framework_of(trace)}, links_(trace.events.size()) {
  for (const EventLabel& label : trace.labels)
    kinds_.push_back(label.activity == Activity::kApiCall ? call_kind(label.name) : CallKind::kOther);

  struct Call {
    std::uint32_t process;
    std::uint32_t correlation;
    std::uint32_t link;
  };
  std::vector<Call> calls;
  std::vector<std::uint32_t> last_on_thread(trace.lanes.size());
  for (const TraceEvent& event : trace.events) {
    if (activity(event) != Activity::kApiCall) continue;
    const auto link = static_cast<std::uint32_t>(index_of(event) + 1);
    links_[index_of(event)] = std::exchange(last_on_thread[event.lane], link);
    if (event.correlation != 0) calls.push_back({process(event), event.correlation, link});
  }
  const auto id_of = [](const Call& call) { return std::uint64_t{call.process} << 32U | call.correlation; };
  std::ranges::sort(calls, {}, id_of);
  for (const TraceEvent& event : trace.events) {
    if (activity(event) == Activity::kApiCall || event.correlation == 0) continue;
    const std::uint64_t id = id_of({process(event), event.correlation, 0});
    const auto call = std::ranges::lower_bound(calls, id, {}, id_of);
    if (call != calls.end() && id_of(*call) == id) links_[index_of(event)] = call->link;
  }
  calls = {};
  if (trace.sites.size() > 1) spread_sites();
}

/// Calls are alike if they are of one function on one thread, and ask for the same kernel or size of copy.
void LinkedTrace::spread_sites() {
  std::map<std::string_view, std::uint32_t> names;
  std::vector<std::uint32_t> name_of_label;
  for (const EventLabel& label : trace_.labels)
    name_of_label.push_back(names.try_emplace(label.name, names.size()).first->second);
  sites_.resize(events().size());
  for (const TraceEvent& event : events()) {
    const TraceEvent* call = is_stream_work(activity(event)) ? call_of(event) : nullptr;
    if (call != nullptr)
      sites_[index_of(*call)] = 1 + name_of_label[event.label] + static_cast<std::uint32_t>(event.bytes * 31);
    if (event.site != 0 && activity(event) == Activity::kOverhead && name(event) == kPythonSample)
      samples_.push_back(&event);
  }
  const auto kind_of = [&](const TraceEvent& call) {
    return std::array{call.label, call.lane, sites_[index_of(call)]};
  };
  std::map<std::array<std::uint32_t, 3>, std::uint32_t> last_sites;
  for (const TraceEvent& event : events()) {
    if (event.site != 0 && activity(event) == Activity::kApiCall)
      last_sites.try_emplace(kind_of(event), event.site);
  }
  for (const TraceEvent& event : events()) {
    const auto last =
        activity(event) == Activity::kApiCall ? last_sites.find(kind_of(event)) : last_sites.end();
    if (last != last_sites.end() && event.site != 0) last->second = event.site;
    sites_[index_of(event)] = last != last_sites.end() ? last->second : event.site;
  }
}

std::span<const TraceEvent* const> LinkedTrace::samples_in(Window interval) const {
  const auto first = std::ranges::lower_bound(samples_, interval.start_ns, {}, &TraceEvent::start_ns);
  return {first, std::ranges::lower_bound(first, samples_.end(), interval.end_ns, {}, &TraceEvent::start_ns)};
}

std::int64_t LinkedTrace::finished_ns(const TraceEvent& work) const {
  const TraceEvent* call = call_of(work);
  return call != nullptr && kind(*call) == CallKind::kCopy ? std::max(work.end_ns, call->end_ns)
                                                           : work.end_ns;
}

}  // namespace gtune
