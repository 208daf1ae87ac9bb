#include "profiler/capture/tracer.hpp"

#include <gmock/gmock.h>

#include <cstdlib>
#include <iostream>

#include "tests/profiler/capture/fake_cupti.hpp"

namespace gtune {
namespace {

using testing::ExitedWithCode;
using testing::HasSubstr;
using testing::ThrowsMessage;

constexpr std::int64_t kCallNs = 100'000;

class TracerTest : public testing::Test {
 protected:
  void SetUp() override {
    setenv("GTUNE_CUPTI_LIBRARY", FAKE_CUPTI_PATH, /*replace=*/1);
    fake_cupti().api_version = CUPTI_API_VERSION;
    // A process connects to CUPTI once, so each way of failing to needs a fresh one.
    GTEST_FLAG_SET(death_test_style, "threadsafe");
  }

  /// Inside the call, whose start is stamped by the clock that CUPTI was given.
  std::uint64_t stamp(std::uint64_t offset_ns) const { return start_ns_ + offset_ns; }

  void begin(Tracer& tracer) {
    tracer.begin();
    start_ns_ = static_cast<std::int64_t>(fake_cupti().clock());
  }

  Trace end(Tracer& tracer) const { return tracer.end(start_ns_, start_ns_ + kCallNs, {}); }

  CUpti_ActivityKernel9 kernel(const char* name) const {
    return {.kind = CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL,
            .start = stamp(5000),
            .end = stamp(9000),
            .name = name};
  }

 private:
  std::int64_t start_ns_ = 0;
};

/// For a child process: prints what a trace attempt ends in.
[[noreturn]] void report_attempt(void (*after_start)() = [] {}) {
  try {
    Tracer tracer;
    after_start();
    tracer.begin();
    std::cerr << (tracer.records_migrations() ? "with migrations" : "without migrations");
  } catch (const TracingUnavailable& error) {
    std::cerr << error.what();
  }
  std::_Exit(0);
}

TEST_F(TracerTest, KeepsOnlyWhatCameAfterBegin) {
  Tracer tracer;
  for (int call = 0; call < 2; ++call) {
    fake_cupti().add(kernel("earlier"));
    fake_cupti().dropped = 5;
    begin(tracer);
    fake_cupti().add(kernel("_Z6tracedv"));
    const Trace trace = end(tracer);
    ASSERT_EQ(trace.events.size(), 1);
    EXPECT_EQ(trace.label_of(trace.events[0]).name, "traced()");
    EXPECT_EQ(trace.events[0].start_ns, 5000);
    EXPECT_EQ(trace.lost_records, 0);
  }
}

TEST_F(TracerTest, NeitherSerialisesKernelsNorHidesGraphNodes) {
  const Tracer tracer;
  EXPECT_TRUE(fake_cupti().enabled.contains(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL));
  EXPECT_FALSE(fake_cupti().enabled.contains(CUPTI_ACTIVITY_KIND_KERNEL));
  EXPECT_FALSE(fake_cupti().enabled.contains(CUPTI_ACTIVITY_KIND_GRAPH_TRACE));
}

TEST_F(TracerTest, WaitsForMigrationsForAsLongAsTheyKeepArriving) {
  Tracer tracer;
  ASSERT_TRUE(tracer.records_migrations());
  begin(tracer);
  for (const int flushes_late : {2, 4, 6}) {
    const CUpti_ActivityUnifiedMemoryCounter3 migration{
        .kind = CUPTI_ACTIVITY_KIND_UNIFIED_MEMORY_COUNTER,
        .counterKind = CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_BYTES_TRANSFER_DTOH,
        .start = stamp(1000),
        .end = stamp(2000)};
    fake_cupti().add(migration).flushes_late = flushes_late;
  }
  EXPECT_EQ(end(tracer).events.size(), 3);
}

TEST_F(TracerTest, CountsDroppedUnfinishedAndUnreadableRecordsAndKeepsTheRest) {
  Tracer tracer;
  begin(tracer);
  fake_cupti().add(kernel("whole"));
  fake_cupti().add(CUpti_ActivityAPI{.kind = CUPTI_ACTIVITY_KIND_RUNTIME, .start = stamp(0)}).unfinished =
      true;
  fake_cupti().add(CUpti_Activity{.kind = CUPTI_ACTIVITY_KIND_INVALID});
  fake_cupti().dropped = 10;
  const Trace trace = end(tracer);
  EXPECT_EQ(trace.events.size(), 1);
  EXPECT_EQ(trace.lost_records, 12);
}

TEST_F(TracerTest, TracesWithoutMigrationsWhereTheyAreRefused) {
  EXPECT_EXIT((fake_cupti().paging_result = CUPTI_ERROR_UM_PROFILING_NOT_SUPPORTED, report_attempt()),
              ExitedWithCode(0), "without migrations");
}

TEST_F(TracerTest, BlamesAnotherToolThatHoldsCupti) {
  EXPECT_EXIT(
      (fake_cupti().subscribe_result = CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED, report_attempt()),
      ExitedWithCode(0), "another tool");
}

TEST_F(TracerTest, ReportsAFailureInTheBackground) {
  const auto fail = [] {
    CUpti_StateData state{};
    state.notification = {CUPTI_ERROR_OUT_OF_MEMORY, "no room for stamps"};
    fake_cupti().subscriber(fake_cupti().subscriber_data, CUPTI_CB_DOMAIN_STATE, CUPTI_CBID_STATE_FATAL_ERROR,
                            &state);
  };
  EXPECT_EXIT(report_attempt(fail), ExitedWithCode(0), "no room for stamps");
}

TEST_F(TracerTest, SaysWhyALibraryCannotBeUsed) {
  fake_cupti().api_version = 24;
  EXPECT_THAT(cupti_version, ThrowsMessage<TracingUnavailable>(HasSubstr("older than CUDA 12.8")));
  setenv("GTUNE_CUPTI_LIBRARY", "libm.so.6", /*replace=*/1);
  EXPECT_THAT(cupti_version, ThrowsMessage<TracingUnavailable>(HasSubstr("lacks cuptiGetVersion")));
  setenv("GTUNE_CUPTI_LIBRARY", FAKE_CUPTI_PATH ".missing", /*replace=*/1);
  EXPECT_THAT(cupti_version,
              ThrowsMessage<TracingUnavailable>(HasSubstr("GTUNE_CUPTI_LIBRARY cannot be loaded")));
}

TEST_F(TracerTest, NamesVersionsByTheirToolkit) {
  fake_cupti().api_version = 130201;
  EXPECT_EQ(cupti_version(), "13.2.1");
  fake_cupti().api_version = 26;
  EXPECT_EQ(cupti_version(), "12.8");
}

TEST_F(TracerTest, TheRealLibraryLoadsWithoutADriver) {
  unsetenv("GTUNE_CUPTI_LIBRARY");
  EXPECT_THAT(cupti_version(), testing::MatchesRegex("1[2-9]\\.[0-9.]+"));
}

}  // namespace
}  // namespace gtune
