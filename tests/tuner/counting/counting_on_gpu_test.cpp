#include <gmock/gmock.h>

#include "common/child.hpp"
#include "db/records/metrics.hpp"
#include "profiler/capture/counter_rights.hpp"
#include "profiler/capture/counters/counter_reader.hpp"
#include "tests/db/scratch.hpp"
#include "tests/tuner/counting/adding_kernel.hpp"
#include "tuner/profile/counting.hpp"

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

  static KernelToCount adding(std::int64_t blocks, std::int64_t launches = 1) {
    return {AddingKernel::kName, LaunchShape{{blocks, 1, 1}, {AddingKernel::kThreads, 1, 1}}, launches};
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

TEST_F(CountingOnGpu, CountsALaterLaunchInChildProcessesAndLeavesTheirResultsRight) {
  const ScratchFolder folder;
  const CounterReport report = count_kernels({"sh", "-c", R"("$0" "$1" & "$0" "$2"; wait)",
                                              sibling_program("counted_program"), folder / "a", folder / "b"},
                                             {adding(2), adding(7), adding(1, 2)});
  ASSERT_EQ(report.kernels.size(), 2) << report.unavailable;
  EXPECT_EQ(report.kernels[0].values.at(metric::kStoreRequests), 2 * kWarps * 100);
  EXPECT_EQ(report.kernels[1].values.at(metric::kStoreRequests), kWarps * 20);
  EXPECT_THAT(report.unavailable, HasSubstr("no such launch"));
  EXPECT_EQ(content_of(folder / "a"), "16160");
  EXPECT_EQ(content_of(folder / "b"), "16160");
}

TEST_F(CountingOnGpu, AKernelOfAGraphIsCountedAndSampledAndTheGraphRunsOnce) {
  const ScratchFolder folder;
  const CounterReport report =
      count_kernels({sibling_program("counted_program"), folder / "a"}, {adding(3, 2)});
  ASSERT_EQ(report.kernels.size(), 1) << report.unavailable;
  // The second launch of the graph has a changed node.
  EXPECT_EQ(report.kernels[0].values.at(metric::kStoreRequests), 3 * kWarps * 1000);
  std::map<Operation, std::int64_t> waits;
  for (InstructionGroup group : report.kernels[0].code)
    waits[group.operation] += group.samples["long_scoreboard"];
  EXPECT_GT(waits[Operation::kLoad], 100);
  EXPECT_LT(waits[Operation::kOther], waits[Operation::kLoad] / 10);
  EXPECT_EQ(content_of(folder / "a"), "16160");
}

}  // namespace
}  // namespace gtune
