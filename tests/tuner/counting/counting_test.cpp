// A shell script stands in for the program and the library in it.
#include "tuner/profile/counting.hpp"

#include <dlfcn.h>
#include <gmock/gmock.h>

#include "common/child.hpp"
#include "profiler/capture/counters/count_files.hpp"
#include "tests/db/scratch.hpp"

namespace gtune {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using testing::Pair;

std::vector<KernelToCount> two_kernels() {
  return {{"void blur<\"a b\">(float*)", LaunchShape{{4, 3, 2}, {32, 8, 1}, 40}, 9},
          {"sharpen(float*)", LaunchShape{}}};
}

CounterReport report_of(const std::vector<LaunchCount>& counts, const std::string& then = "true") {
  const ScratchFolder folder;
  for (const LaunchCount& count : counts) append_count(folder.path(), count);
  return count_kernels({"sh", "-c", R"(cp "$0"/counts "$GTUNE_COUNT_FOLDER"; )" + then, folder.path()},
                       two_kernels());
}

TEST(Counting, TellsTheLibraryWhichKernelsAreWanted) {
  const ScratchFolder folder;
  (void)count_kernels(
      {"sh", "-c", R"(test -f "$CUDA_INJECTION64_PATH" && cp "$GTUNE_COUNT_FOLDER"/* "$0")", folder.path()},
      two_kernels());
  const std::vector<WantedKernel> wanted = read_wanted_kernels(folder.path());
  ASSERT_EQ(wanted.size(), 2);
  EXPECT_EQ(wanted[0].name, two_kernels()[0].name);
  EXPECT_THAT(wanted[0].launch.grid, ElementsAre(4, 3, 2));
  EXPECT_THAT(wanted[0].launch.block, ElementsAre(32, 8, 1));
  EXPECT_EQ(std::pair(wanted[0].counted_launch, wanted[0].sampled_launch), std::pair(3L, 2L));
  EXPECT_EQ(std::pair(wanted[1].counted_launch, wanted[1].sampled_launch), std::pair(1L, 0L));
}

TEST(Counting, RunsOnceMoreOnlyToSampleASingleLaunchThatHasLines) {
  for (const bool has_lines : {false, true}) {
    const ScratchFolder folder;
    append_count(folder.path(), {0, {{"n", 1}}});
    const CounterReport report = count_kernels(
        {"sh", "-c", R"(cp "$0"/counts "$GTUNE_COUNT_FOLDER"; cp "$GTUNE_COUNT_FOLDER"/wanted "$0")",
         folder.path()},
        {{.name = "blur", .has_source_lines = has_lines}});
    EXPECT_EQ(report.kernels.size(), 1);
    EXPECT_EQ(read_wanted_kernels(folder.path()).at(0).sampled_launch, has_lines ? 1 : 0);
  }
}

TEST(Counting, TakesTheFirstCountAndKeepsTheOrderOfTheKernels) {
  const CounterReport report =
      report_of({{1, {{"n", 1}}}, {0, {}, "busy"}, {0, {{"n", 1.0 / 3}}}, {0, {{"n", 4}}}});
  ASSERT_EQ(report.kernels.size(), 2);
  EXPECT_EQ(report.kernels[0].launch, two_kernels()[0].launch);
  EXPECT_THAT(report.kernels[0].values, ElementsAre(Pair("n", 1.0 / 3)));
  EXPECT_THAT(report.kernels[1].values, ElementsAre(Pair("n", 1)));
  EXPECT_THAT(report.unavailable, IsEmpty());
}

TEST(Counting, SaysOnceWhyNothingWasCounted) {
  EXPECT_EQ(report_of({{0, {}, "it is forbidden"}, {1, {}, "it is forbidden"}}).unavailable,
            "it is forbidden");
}

TEST(Counting, NamesTheKernelThatWasNeverCounted) {
  const CounterReport report = report_of({{0, {{"n", 1}}}});
  EXPECT_EQ(report.kernels.size(), 1);
  EXPECT_THAT(report.unavailable, AllOf(HasSubstr("sharpen"), HasSubstr("graph"), Not(HasSubstr("blur"))));
}

TEST(Counting, KeepsWhatAKilledProgramCountedButNotItsUnfinishedLine) {
  const CounterReport report = report_of({{0, {{"n", 1}}}, {1, {{"n", 12345}}}},
                                         R"(truncate -s -4 "$GTUNE_COUNT_FOLDER"/counts; kill -KILL $$)");
  EXPECT_EQ(report.kernels.size(), 1);
  EXPECT_THAT(report.unavailable, HasSubstr("signal 9"));
}

TEST(Counting, ReportsAProgramThatCannotBeStartedAgain) {
  EXPECT_THAT(count_kernels({"/nonexistent"}, two_kernels()).unavailable, HasSubstr("/nonexistent"));
}

TEST(CountingDeathTest, TheLibraryReportsAMissingCuptiAndLetsTheProgramRunOn) {
  const ScratchFolder folder;
  write_wanted_kernels(folder.path(), {{.name = "blur"}});
  const auto start_cuda = [&] {
    setenv(kCountFolderVariable, folder.path().c_str(), 1);
    setenv("GTUNE_CUPTI_LIBRARY", "/nonexistent", 1);
    void* library = dlopen(injected_library("libgtune-count.so").c_str(), RTLD_NOW);
    _exit(reinterpret_cast<int (*)()>(dlsym(library, "InitializeInjection"))() + 40);
  };
  EXPECT_EXIT(start_cuda(), testing::ExitedWithCode(41), "^$");
  const std::vector<LaunchCount> counts = read_counts(folder.path());
  ASSERT_EQ(counts.size(), 1);
  EXPECT_THAT(counts[0].failure, HasSubstr("GTUNE_CUPTI_LIBRARY"));
}

TEST(Counting, AWholeNameChoosesOneKernelAndAPartAllThatHaveIt) {
  Trace trace{.lanes = {{}}, .processes = {{}}};
  for (const char* name : {"void ns::blur<3>(float*)", "blur_rows(float*)", "sharpen(float*)"}) {
    trace.events.push_back({.end_ns = 1000, .label = static_cast<std::uint32_t>(trace.labels.size())});
    trace.labels.push_back({Activity::kKernel, name, LaunchShape{}});
  }
  const auto is_named = [](const char* part) {
    return testing::Field(&KernelToCount::name, HasSubstr(part));
  };
  EXPECT_THAT(kernels_named(trace, {"blur"}), ElementsAre(is_named("ns::blur")));
  EXPECT_THAT(kernels_named(trace, {"blu"}), ElementsAre(is_named("ns::blur"), is_named("blur_rows")));
  EXPECT_THAT([&] { (void)kernels_named(trace, {"sharpn"}); },
              testing::ThrowsMessage<InputError>(HasSubstr("sharpen")));
}

}  // namespace
}  // namespace gtune
