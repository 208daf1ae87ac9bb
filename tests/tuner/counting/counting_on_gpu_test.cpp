#include <gmock/gmock.h>

#include "common/child.hpp"
#include "db/records/metrics.hpp"
#include "profiler/capture/counter_rights.hpp"
#include "profiler/capture/counters/counter_reader.hpp"
#include "tests/db/scratch.hpp"
#include "tests/tuner/counting/adding_kernel.hpp"
#include "tuner/profile/recording.hpp"

namespace gtune {
namespace {

using testing::HasSubstr;

constexpr int kWarps = AddingKernel::kThreads / 32;

class CountingOnGpu : public testing::Test {
 protected:
  void SetUp() override {
    int gpus = 0;
    if (cudaGetDeviceCount(&gpus) != cudaSuccess || gpus == 0) GTEST_SKIP() << "needs a GPU";
    if (counters_allowed() == false) GTEST_SKIP() << "needs the right to read hardware counters";
  }

  static EventLabel adding_label(std::int64_t blocks) {
    return {Activity::kKernel, AddingKernel::kName,
            LaunchShape{{blocks, 1, 1}, {AddingKernel::kThreads, 1, 1}}};
  }
};

TEST_F(CountingOnGpu, GivesEachKernelsCountsInOrderAndRunsItOnce) {
  AddingKernel kernel;
  CounterReader reader;
  const std::vector<Counters> counts = reader.count([&] {
    kernel.launch(1, 10);
    kernel.launch(8, 100);
  });
  ASSERT_EQ(counts.size(), 2);
  EXPECT_EQ(counts[0].at(metric::kStoreRequests), kWarps * 10);
  EXPECT_EQ(counts[1].at(metric::kStoreRequests), 8 * kWarps * 100);
  EXPECT_EQ(counts[1].at(metric::kStoredBytes), 8 * kWarps * 100 * 128);
  EXPECT_EQ(kernel.first_word(), 110);
}

TEST_F(CountingOnGpu, CountsAfreshAfterWorkThatThrew) {
  AddingKernel kernel;
  CounterReader reader;
  const auto failing = [&] {
    kernel.launch(1, 10);
    throw std::logic_error{"the work failed"};
  };
  EXPECT_THROW((void)reader.count(failing), std::logic_error);
  kernel.launch(1, 20);
  const std::vector<Counters> counts = reader.count([&] { kernel.launch(1, 30); });
  ASSERT_EQ(counts.size(), 1);
  EXPECT_EQ(counts[0].at(metric::kStoreRequests), kWarps * 30);
}

TEST_F(CountingOnGpu, CountsTheSecondLaunchInChildProcessesAndLeavesTheirResultsRight) {
  const ScratchFolder folder;
  const CounterReport report = count_kernels({"sh", "-c", R"("$0" "$1" & "$0" "$2"; wait)",
                                              sibling_program("counted_program"), folder / "a", folder / "b"},
                                             {adding_label(2), adding_label(3), adding_label(1)});
  ASSERT_EQ(report.kernels.size(), 2) << report.unavailable;
  EXPECT_EQ(report.kernels[0].values.at(metric::kStoreRequests), 2 * kWarps * 100);
  EXPECT_EQ(report.kernels[1].values.at(metric::kStoreRequests), kWarps * 20);
  EXPECT_THAT(report.unavailable, HasSubstr("graph"));
  EXPECT_EQ(content_of(folder / "a"), "11160");
  EXPECT_EQ(content_of(folder / "b"), "11160");
}

}  // namespace
}  // namespace gtune
