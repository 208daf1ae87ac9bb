#include "profiler/capture/timeline.hpp"

#include <gmock/gmock.h>

#include <tuple>
#include <vector>

namespace gtune {
namespace {

using enum Activity;
using Span = std::tuple<Activity, double, double>;
using testing::ElementsAre;

constexpr std::int64_t kStartNs = 5'000'000'000'000;
constexpr std::int64_t kWallClockLeadNs = 1'700'000'000'000'000'000;

constexpr std::int64_t at(std::int64_t us) { return kStartNs + us * 1000; }

ActivityRecord record(Activity activity, std::int64_t start_us, std::int64_t end_us, std::int64_t id = 0) {
  ActivityRecord made{
      .activity = activity, .start_ns = at(start_us), .end_ns = at(end_us), .correlation = id};
  if (activity == kKernel || activity == kUpload) made.stream = 7;
  return made;
}

/// The call lasts 15 us.
Trace trace_of(std::vector<ActivityRecord> records, const std::vector<HostSpan>& host_copies = {}) {
  return timeline_of({std::move(records)}, {{at(0), at(15)}, {at(-500), at(500)}, kWallClockLeadNs},
                     host_copies);
}

std::vector<Span> spans_of(const Trace& trace) {
  std::vector<Span> spans;
  for (const CallEvent& event : call_events_of(trace))
    spans.emplace_back(event.activity, event.start_us, event.end_us);
  return spans;
}

TEST(Timeline, SortsRecordsAndHostCopiesOntoTheCallsOwnAxis) {
  const Trace trace =
      trace_of({record(kKernel, 6, 10, 1), record(kApiCall, 2, 5, 1)}, {{"stage", at(0), at(2), 64}});
  EXPECT_EQ(trace.duration_us(), 15);
  ASSERT_THAT(spans_of(trace),
              ElementsAre(Span{kHostCopy, 0, 2}, Span{kApiCall, 2, 5}, Span{kKernel, 6, 10}));
  EXPECT_EQ(call_events_of(trace)[0].name, "stage");
  EXPECT_EQ(call_events_of(trace)[0].bytes, 64);
  EXPECT_EQ(call_events_of(trace)[2].stream, 7);
  EXPECT_EQ(call_events_of(trace)[2].correlation, 1);
}

TEST(Timeline, WorkStampedBeforeItsLaunchMovesLaterAllTogether) {
  EXPECT_THAT(
      spans_of(trace_of({record(kApiCall, 1, 2, 1), record(kApiCall, 2, 4, 2), record(kUpload, -40, -37, 1),
                         record(kKernel, -36, -32, 2)})),
      ElementsAre(Span{kApiCall, 1, 2}, Span{kUpload, 1, 4}, Span{kApiCall, 2, 4}, Span{kKernel, 5, 9}));
}

TEST(Timeline, WorkStampedAfterTheCallMovesEarlier) {
  EXPECT_THAT(spans_of(trace_of({record(kKernel, 30, 34, 1)})), ElementsAre(Span{kKernel, 11, 15}));
}

TEST(Timeline, WorkMovesBackIntoTheCallThatWaitedForIt) {
  ActivityRecord wait = record(kApiCall, 2, 11, 2);
  wait.name = "cudaDeviceSynchronize";
  EXPECT_THAT(spans_of(trace_of({record(kApiCall, 1, 2, 1), wait, record(kKernel, 10, 14, 1)})),
              ElementsAre(Span{kApiCall, 1, 2}, Span{kApiCall, 2, 11}, Span{kKernel, 7, 11}));
}

TEST(Timeline, WorkLongerThanTheCallIsClipped) {
  EXPECT_THAT(spans_of(trace_of({record(kKernel, 20, 37, 1)})), ElementsAre(Span{kKernel, 0, 15}));
}

TEST(Timeline, WorkLaunchedOutsideTheCallIsLeftOutWhereverItsStampsFall) {
  // Launch 1 has no record of its own, as when a library calls the driver.
  EXPECT_THAT(
      spans_of(trace_of({record(kKernel, 0, 2, 1), record(kApiCall, -9, -1, 2), record(kKernel, 6, 10, 3),
                         record(kApiCall, 16, 18, 4), record(kKernel, 13, 15, 4)})),
      ElementsAre(Span{kKernel, 6, 10}));
}

TEST(Timeline, PagingIsChosenByTime) {
  const Trace trace = trace_of({record(kMigrationDown, -90, -20), record(kPageFault, 3, 8),
                                record(kMigrationUp, 12, 19), record(kMigrationDown, 40, 60)});
  EXPECT_THAT(spans_of(trace), ElementsAre(Span{kPageFault, 3, 8}, Span{kMigrationUp, 12, 15}));
  EXPECT_EQ(trace.lost_records, 0);
}

TEST(Timeline, UnusableStampsCountAsLostAndMoveNothingElse) {
  ActivityRecord unstamped = record(kKernel, 0, 0, 1);
  unstamped.start_ns = unstamped.end_ns = 0;
  const Trace trace = trace_of({unstamped, record(kKernel, 9, 4, 2), record(kKernel, 9'000'000, 9'000'004, 3),
                                record(kOverhead, 9, 4), record(kKernel, 6, 10, 4)});
  EXPECT_EQ(trace.lost_records, 3);
  EXPECT_THAT(spans_of(trace), ElementsAre(Span{kKernel, 6, 10}));
}

TEST(Timeline, StampsOnTheWallClockAreConverted) {
  const std::int64_t lead_us = kWallClockLeadNs / 1000;
  EXPECT_THAT(spans_of(trace_of({record(kMigrationUp, lead_us + 3, lead_us + 8)})),
              ElementsAre(Span{kMigrationUp, 3, 8}));
}

}  // namespace
}  // namespace gtune
