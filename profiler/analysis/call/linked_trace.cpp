#include "profiler/analysis/call/linked_trace.hpp"

#include <algorithm>
#include <utility>

namespace gtune {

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

LinkedTrace::LinkedTrace(const Trace& trace) : trace_{trace}, links_(trace.events.size()) {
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
}

std::int64_t LinkedTrace::finished_ns(const TraceEvent& work) const {
  const TraceEvent* call = call_of(work);
  return call != nullptr && kind(*call) == CallKind::kCopy ? std::max(work.end_ns, call->end_ns)
                                                           : work.end_ns;
}

}  // namespace gtune
