#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <algorithm>
#include <cstdlib>
#include <numeric>
#include <vector>

#include "profiler/analysis/time_breakdown.hpp"

namespace gtune {
namespace {

using enum Activity;

/// Checks a property of traces on a grid of whole microseconds, where sums are exact and edges often meet.
template <typename Property>
bool holds_for_traces_of(const std::vector<Activity>& activities, Property property) {
  setenv("RC_PARAMS", "seed=1 max_success=500", /*replace=*/0);
  return rc::check([&] {
    const auto duration_us = static_cast<double>(*rc::gen::inRange(0, 60));
    std::vector<CallEvent> events;
    for (int count = *rc::gen::inRange(0, 12); count > 0; --count) {
      const double start_us = *rc::gen::inRange(-5, 60);
      events.push_back({.activity = *rc::gen::elementOf(activities),
                        .start_us = start_us,
                        .end_us = start_us + *rc::gen::inRange(0, 30)});
    }
    property(trace_of_call(duration_us, events));
  });
}

const std::vector<Activity> kAll{kUpload,        kDownload,  kKernel,  kDeviceCopy, kMigrationUp,
                                 kMigrationDown, kPageFault, kApiCall, kHostCopy,   kOverhead};

std::vector<double> parts_of(const TimeBreakdown& breakdown) {
  return {breakdown.upload_us.value_or(0),     breakdown.compute_us, breakdown.download_us.value_or(0),
          breakdown.overlapped_us.value_or(0), breakdown.host_us,    breakdown.idle_us};
}

TEST(TimeBreakdownProperty, PartsAreNeverNegativeAndSumToTheCallHiddenOrNot) {
  EXPECT_TRUE(holds_for_traces_of(kAll, [](Trace trace) {
    for (const bool hidden : {false, true}) {
      trace.transfers_hidden = hidden;
      const std::vector<double> parts = parts_of(time_breakdown_of(trace));
      RC_ASSERT(std::ranges::min(parts) >= 0);
      RC_ASSERT(std::accumulate(parts.begin(), parts.end(), 0.0) == trace.duration_us());
    }
  }));
}

TEST(TimeBreakdownProperty, NeitherOrderNorRepetitionOfEventsMatters) {
  EXPECT_TRUE(holds_for_traces_of(kAll, [](const Trace& trace) {
    const std::vector<CallEvent> events = call_events_of(trace);
    std::vector<CallEvent> twice{events.rbegin(), events.rend()};
    twice.insert(twice.end(), events.begin(), events.end());
    const Trace doubled = trace_of_call(trace.duration_us(), twice);
    RC_ASSERT(parts_of(time_breakdown_of(doubled)) == parts_of(time_breakdown_of(trace)));
  }));
}

TEST(TimeBreakdownProperty, AgreesWithLookingAtEachMicrosecond) {
  EXPECT_TRUE(holds_for_traces_of({kUpload, kKernel, kDownload, kApiCall}, [](const Trace& trace) {
    const std::vector<CallEvent> events = call_events_of(trace);
    std::vector<double> parts(6);
    std::vector<double> busy(3);
    for (int now_us = 0; now_us < trace.duration_us(); ++now_us) {
      const auto active = [&](Activity activity) {
        return std::ranges::any_of(events, [&](const CallEvent& event) {
          return event.activity == activity && event.start_us <= now_us && now_us < event.end_us;
        });
      };
      std::vector<std::size_t> engines;
      if (active(kUpload)) engines.push_back(0);
      if (active(kKernel)) engines.push_back(1);
      if (active(kDownload)) engines.push_back(2);
      for (const std::size_t engine : engines) ++busy[engine];
      if (engines.empty()) {
        ++parts[active(kApiCall) ? 4 : 5];
      } else {
        ++parts[engines.size() == 1 ? engines.front() : 3];
      }
    }
    const TimeBreakdown breakdown = time_breakdown_of(trace);
    RC_ASSERT(parts_of(breakdown) == parts);
    RC_ASSERT((std::vector{*breakdown.upload_busy_us, breakdown.compute_busy_us,
                           *breakdown.download_busy_us}) == busy);
  }));
}

TEST(TimeBreakdownProperty, FaultsNeverReadAsOverlap) {
  EXPECT_TRUE(holds_for_traces_of({kKernel, kPageFault}, [](const Trace& trace) {
    RC_ASSERT(*time_breakdown_of(trace).overlapped_us == 0);
  }));
}

}  // namespace
}  // namespace gtune
