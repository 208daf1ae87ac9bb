// The time breakdown of calls that were traced on a real GPU. Each file in tests/profiler/data names its
// origin.
#include <gmock/gmock.h>

#include <algorithm>
#include <fstream>
#include <set>

#include "db/records/json_support.hpp"
#include "profiler/analysis/time_breakdown.hpp"

namespace gtune {
namespace {

constexpr std::int64_t kRecordedBytes = std::int64_t{1920} * 1080;
constexpr std::int64_t kPageBytes = 4096;

Trace recorded(const std::string& name) {
  return Json::parse(std::ifstream{GTUNE_RECORDED_TRACES "/" + name + ".json"}).get<Trace>();
}

std::int64_t bytes_of(const Trace& trace, Activity activity) {
  std::int64_t bytes = 0;
  for (const CallEvent& event : call_events_of(trace)) bytes += event.activity == activity ? event.bytes : 0;
  return bytes;
}

double summed_us(const Trace& trace, Activity activity) {
  double time_us = 0;
  for (const CallEvent& event : call_events_of(trace))
    time_us += event.activity == activity ? event.end_us - event.start_us : 0;
  return time_us;
}

constexpr unsigned bit(Activity activity) { return 1U << static_cast<unsigned>(activity); }

/// For each nanosecond, which is the resolution of the records, the activities that are under way.
std::vector<std::uint16_t> paint(const Trace& trace) {
  std::vector<std::uint16_t> grid(std::lround(trace.duration_us() * 1e3));
  for (const CallEvent& event : call_events_of(trace)) {
    for (long at = std::lround(event.start_us * 1e3); at < std::lround(event.end_us * 1e3); ++at)
      grid.at(at) |= bit(event.activity);
  }
  return grid;
}

/// Nanoseconds by the name of the time breakdown's member. In these traces all kernels fault, or none does.
std::map<std::string, std::int64_t> count_by_brute_force(const Trace& trace) {
  using enum Activity;
  std::map<unsigned, std::int64_t> durations_ns;
  for (const std::uint16_t active : paint(trace)) ++durations_ns[active];
  const bool kernels_stall = summed_us(trace, kPageFault) > 0;

  std::map<std::string, std::int64_t> parts_ns;
  for (const auto& [active, time_ns] : durations_ns) {
    const auto any = [mask = active](auto... activities) { return (mask & (bit(activities) | ...)) != 0; };
    std::set<std::string> engines;
    if (any(kUpload, kMigrationUp) || (any(kPageFault) && !any(kMigrationDown))) engines.insert("upload");
    if (any(kDownload, kMigrationDown)) engines.insert("download");
    if (any(kKernel) && (!kernels_stall || engines.empty())) engines.insert("compute");

    for (const std::string& engine : engines) parts_ns[engine + "_busy_us"] += time_ns;
    if (engines.empty()) {
      parts_ns[any(kApiCall, kHostCopy) ? "host_us" : "idle_us"] += time_ns;
    } else {
      parts_ns[engines.size() > 1 ? "overlapped_us" : *engines.begin() + "_us"] += time_ns;
    }
    parts_ns["total_us"] += time_ns;
  }
  return parts_ns;
}

TEST(RecordedTrace, IsWrittenBackAsItWasRead) {
  for (const std::string name : {"staged", "mapped", "managed"}) {
    const Json stored = Json::parse(std::ifstream{GTUNE_RECORDED_TRACES "/" + name + ".json"});
    const Json written = stored.get<Trace>();
    for (const auto& [member, value] : written.items())
      EXPECT_EQ(value, stored.at(member)) << member << " of " << name;
  }
}

TEST(RecordedTrace, EveryPartMatchesACountOfNanoseconds) {
  for (const char* name :
       {"pageable_baseline", "pinned_overlapped", "staged", "mapped", "managed", "prefetched"}) {
    const Trace trace = recorded(name);
    auto expected_ns = count_by_brute_force(trace);

    const Json breakdown = time_breakdown_of(trace);

    for (const auto& [part, time_us] : breakdown.items()) {
      EXPECT_NEAR(time_us.is_null() ? 0 : time_us.get<double>(), static_cast<double>(expected_ns[part]) / 1e3,
                  1e-6)
          << part << " of " << name;
    }
  }
}

TEST(RecordedTrace, TheBaselineKernelOnPageableMemoryOverlapsNothing) {
  const Trace trace = recorded("pageable_baseline");
  ASSERT_EQ(bytes_of(trace, Activity::kUpload), kRecordedBytes);
  ASSERT_EQ(bytes_of(trace, Activity::kDownload), kRecordedBytes);
  ASSERT_EQ(std::ranges::count(call_events_of(trace), Activity::kKernel, &CallEvent::activity), 10);

  const TimeBreakdown breakdown = time_breakdown_of(trace);

  EXPECT_EQ(breakdown.overlapped_us, 0);
  EXPECT_NEAR(breakdown.upload_us.value_or(0), summed_us(trace, Activity::kUpload), 1e-6);
  EXPECT_NEAR(breakdown.compute_us, summed_us(trace, Activity::kKernel), 1e-6);
  EXPECT_NEAR(breakdown.download_us.value_or(0), summed_us(trace, Activity::kDownload), 1e-6);
}

TEST(RecordedTrace, PinnedStreamsOverlapAndNeitherDirectionBeatsPcie) {
  constexpr double kPcieBytesPerUs = 64e3;
  const Trace trace = recorded("pinned_overlapped");
  ASSERT_EQ(bytes_of(trace, Activity::kUpload), 4 * kRecordedBytes);
  ASSERT_EQ(bytes_of(trace, Activity::kDownload), 4 * kRecordedBytes);

  const TimeBreakdown breakdown = time_breakdown_of(trace);

  EXPECT_GT(breakdown.overlapped_us, 0.25 * breakdown.total_us);
  EXPECT_GT(breakdown.upload_busy_us, 4 * kRecordedBytes / kPcieBytesPerUs);
  EXPECT_GT(breakdown.download_busy_us, 4 * kRecordedBytes / kPcieBytesPerUs);
}

TEST(RecordedTrace, StagingIsTheHostsTimeAndNotIdleness) {
  const Trace trace = recorded("staged");
  ASSERT_EQ(bytes_of(trace, Activity::kHostCopy), 2 * 4 * kRecordedBytes);

  const TimeBreakdown breakdown = time_breakdown_of(trace);

  // Nothing can be uploaded before the first chunk is staged.
  const std::vector<CallEvent> events = call_events_of(trace);
  const CallEvent& first = *std::ranges::find(events, Activity::kHostCopy, &CallEvent::activity);
  EXPECT_GT(breakdown.host_us, first.end_us - first.start_us);
  EXPECT_LT(breakdown.idle_us, 0.05 * breakdown.total_us);
}

TEST(RecordedTrace, AMappedKernelsCopiesAreNotMeasured) {
  const Trace trace = recorded("mapped");

  const TimeBreakdown breakdown = time_breakdown_of(trace);

  EXPECT_FALSE(breakdown.upload_us || breakdown.download_us || breakdown.overlapped_us ||
               breakdown.upload_busy_us);
  EXPECT_NEAR(breakdown.compute_us, summed_us(trace, Activity::kKernel), 1e-6);
}

TEST(RecordedTrace, AFaultingKernelsWaitIsUpload) {
  const Trace trace = recorded("managed");
  // The host touches both buffers, so both travel both ways, in whole pages and with some read-ahead.
  ASSERT_NEAR(bytes_of(trace, Activity::kMigrationUp), 2 * kRecordedBytes, 12 * kPageBytes);
  ASSERT_EQ(bytes_of(trace, Activity::kMigrationDown), bytes_of(trace, Activity::kMigrationUp));

  const TimeBreakdown breakdown = time_breakdown_of(trace);

  EXPECT_GT(breakdown.upload_us, 0.95 * summed_us(trace, Activity::kKernel));
  EXPECT_LT(breakdown.compute_us, 0.05 * summed_us(trace, Activity::kKernel));
}

TEST(RecordedTrace, APrefetchedKernelIsAllCompute) {
  const Trace trace = recorded("prefetched");
  ASSERT_NEAR(bytes_of(trace, Activity::kMigrationUp), 2 * kRecordedBytes, 2 * kPageBytes);

  const TimeBreakdown breakdown = time_breakdown_of(trace);

  EXPECT_NEAR(breakdown.compute_busy_us, summed_us(trace, Activity::kKernel), 1e-6);
  EXPECT_GT(breakdown.upload_us, 0);
  EXPECT_GT(breakdown.download_us, 0);
}

}  // namespace
}  // namespace gtune
