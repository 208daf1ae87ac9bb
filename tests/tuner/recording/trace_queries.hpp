#pragma once

#include <gmock/gmock.h>

#include <algorithm>
#include <set>
#include <string>
#include <vector>

#include "db/records/trace.hpp"

namespace gtune {

/// The exit status of a test's program that was built without NVTX's headers.
inline constexpr int kWithoutNvtx = 77;

/// Those whose name holds `text`.
inline std::vector<TraceEvent> events_of(const Trace& trace, Activity activity,
                                         const std::string& text = "") {
  std::vector<TraceEvent> events;
  for (const TraceEvent& event : trace.events) {
    const EventLabel& label = trace.label_of(event);
    if (label.activity == activity && label.name.find(text) != std::string::npos) events.push_back(event);
  }
  return events;
}

inline std::vector<std::string> names_in(const Trace& trace, Activity activity) {
  std::vector<std::string> found;
  for (const TraceEvent& event : events_of(trace, activity)) found.push_back(trace.label_of(event).name);
  return found;
}

inline std::multiset<std::string> sites_of(const Trace& trace, const std::string& call) {
  std::multiset<std::string> sites;
  for (const TraceEvent& event : events_of(trace, Activity::kApiCall, call)) {
    if (event.site != 0) sites.insert(trace.sites[event.site].function);
  }
  return sites;
}

/// The name of the one call that asked for each kernel, if it began before the kernel did; else "(none)".
inline std::set<std::string> launchers_in(const Trace& trace) {
  std::set<std::string> launchers;
  for (const TraceEvent& kernel : events_of(trace, Activity::kKernel)) {
    std::vector<TraceEvent> calls = events_of(trace, Activity::kApiCall);
    std::erase_if(calls, [&](const TraceEvent& call) {
      return call.correlation != kernel.correlation ||
             trace.lanes[call.lane].process != trace.lanes[kernel.lane].process;
    });
    const bool found = calls.size() == 1 && calls[0].start_ns <= kernel.start_ns;
    launchers.insert(found ? trace.label_of(calls[0]).name : "(none)");
  }
  return launchers;
}

}  // namespace gtune
