#include "profiler/analysis/time_breakdown.hpp"

#include <gtest/gtest.h>

namespace gtune {
namespace {

using enum Activity;

CallEvent event(Activity activity, double start_us, double end_us) {
  return {.activity = activity, .start_us = start_us, .end_us = end_us};
}

TEST(TimeBreakdown, AnEmptyTraceIsIdleWithMeasuredZeros) {
  const TimeBreakdown breakdown = time_breakdown_of(trace_of_call(10, {}));
  EXPECT_EQ(breakdown.total_us, 10);
  EXPECT_EQ(breakdown.idle_us, 10);
  EXPECT_EQ(breakdown.upload_us, 0);
  EXPECT_EQ(breakdown.overlapped_us, 0);
}

TEST(TimeBreakdown, ASerialRoundTripHasNoOverlapAndTheGpuOutranksTheHost) {
  const TimeBreakdown breakdown = time_breakdown_of(
      trace_of_call(100, {event(kApiCall, 2, 35), event(kUpload, 5, 30), event(kKernel, 40, 50),
                          event(kApiCall, 45, 90), event(kDownload, 55, 85), event(kHostCopy, 90, 96)}));
  EXPECT_EQ(breakdown.upload_us, 25);
  EXPECT_EQ(breakdown.compute_us, 10);
  EXPECT_EQ(breakdown.download_us, 30);
  EXPECT_EQ(breakdown.overlapped_us, 0);
  EXPECT_EQ(breakdown.host_us, 3 + 5 + 5 + 5 + 6);
  EXPECT_EQ(breakdown.idle_us, 2 + 5 + 4);
}

TEST(TimeBreakdown, BusyTimesNameTheBottleneckOfAnOverlappedRun) {
  const TimeBreakdown breakdown = time_breakdown_of(
      trace_of_call(100, {event(kUpload, 0, 90), event(kKernel, 30, 40), event(kDownload, 35, 100)}));
  EXPECT_EQ(breakdown.upload_us, 30);
  EXPECT_EQ(breakdown.compute_us, 0);
  EXPECT_EQ(breakdown.overlapped_us, 60);
  EXPECT_EQ(breakdown.download_us, 10);
  EXPECT_EQ(breakdown.upload_busy_us, 90);
  EXPECT_EQ(breakdown.compute_busy_us, 10);
  EXPECT_EQ(breakdown.download_busy_us, 65);
}

TEST(TimeBreakdown, ConcurrentKernelsAndDeviceCopiesCountOnce) {
  const TimeBreakdown breakdown = time_breakdown_of(
      trace_of_call(40, {event(kKernel, 0, 20), event(kKernel, 5, 10), event(kDeviceCopy, 15, 30)}));
  EXPECT_EQ(breakdown.compute_us, 30);
  EXPECT_EQ(breakdown.overlapped_us, 0);
}

TEST(TimeBreakdown, ClipsToTheCallAndIgnoresOverheadAndBackwardEvents) {
  const TimeBreakdown breakdown = time_breakdown_of(
      trace_of_call(20, {event(kUpload, -5, 4), event(kOverhead, 4, 8), event(kKernel, 12, 9),
                         event(kDownload, 17, 50), event(kKernel, 30, 40)}));
  EXPECT_EQ(breakdown.upload_us, 4);
  EXPECT_EQ(breakdown.compute_us, 0);
  EXPECT_EQ(breakdown.download_us, 3);
  EXPECT_EQ(breakdown.idle_us, 13);
}

TEST(TimeBreakdown, AKernelWaitingForItsPagesIsNeitherComputingNorOverlapped) {
  // The migration outlasts the fault, whose record ends when the driver has queued its work.
  const TimeBreakdown breakdown = time_breakdown_of(
      trace_of_call(150, {event(kKernel, 0, 100), event(kPageFault, 5, 60), event(kMigrationUp, 40, 80),
                          event(kHostCopy, 100, 150), event(kMigrationDown, 110, 130)}));
  EXPECT_EQ(breakdown.upload_us, 75);
  EXPECT_EQ(breakdown.compute_us, 25);
  EXPECT_EQ(breakdown.compute_busy_us, 25);
  EXPECT_EQ(breakdown.overlapped_us, 0);
  EXPECT_EQ(breakdown.download_us, 20);
  EXPECT_EQ(breakdown.host_us, 30);
}

TEST(TimeBreakdown, AnEvictionDuringAFaultIsDownload) {
  const TimeBreakdown breakdown = time_breakdown_of(
      trace_of_call(30, {event(kKernel, 0, 30), event(kPageFault, 0, 30), event(kMigrationDown, 5, 15)}));
  EXPECT_EQ(breakdown.upload_us, 20);
  EXPECT_EQ(breakdown.download_us, 10);
}

TEST(TimeBreakdown, APrefetchOverlapsAKernelThatMetNoFault) {
  const TimeBreakdown breakdown = time_breakdown_of(
      trace_of_call(60, {event(kPageFault, 0, 10), event(kKernel, 10, 40), event(kMigrationUp, 20, 60)}));
  EXPECT_EQ(breakdown.compute_us, 10);
  EXPECT_EQ(breakdown.overlapped_us, 20);
  EXPECT_EQ(breakdown.upload_us, 30);
}

TEST(TimeBreakdown, HiddenTransfersAreAbsentRatherThanZero) {
  const TimeBreakdown breakdown =
      time_breakdown_of(trace_of_call(100, {event(kApiCall, 0, 95), event(kKernel, 10, 90)}, 0, true));
  EXPECT_FALSE(breakdown.upload_us || breakdown.download_us || breakdown.overlapped_us);
  EXPECT_FALSE(breakdown.upload_busy_us || breakdown.download_busy_us);
  EXPECT_EQ(breakdown.compute_us, 80);
  EXPECT_EQ(breakdown.host_us, 15);
  EXPECT_EQ(breakdown.idle_us, 5);
}

}  // namespace
}  // namespace gtune
