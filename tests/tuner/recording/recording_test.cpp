// The injected library, in a program that plays CUDA against a fake CUPTI.
#include "tuner/profile/recording.hpp"

#include <csignal>

#include "common/child.hpp"
#include "tests/db/scratch.hpp"
#include "tests/tuner/recording/injected.hpp"

namespace gtune {
namespace {

using namespace std::chrono_literals;
using testing::AllOf;
using testing::Contains;
using testing::Each;
using testing::ElementsAre;
using testing::Field;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::SizeIs;
using testing::StartsWith;

TEST_F(Injected, AProgramWithoutCudaHasNoProcesses) {
  const Profile profile = record_program({.command = {"sh", "-c", "exit 3"}});
  EXPECT_EQ(profile.program, "sh -c 'exit 3'");
  EXPECT_EQ(profile.ending.exit_status, 3);
  EXPECT_THAT(profile.trace.processes, IsEmpty());
  EXPECT_THAT(profile.trace.warnings, IsEmpty());
  EXPECT_GT(profile.trace.window.end_ns, 0);
}

TEST_F(Injected, KeepsAKernelWithItsLaunchAndItsGpu) {
  const Trace trace = play({"start", "launch"}).trace;
  EXPECT_THAT(trace.warnings, IsEmpty());
  EXPECT_TRUE(trace.paging_recorded);
  ASSERT_THAT(trace.processes, ElementsAre(AllOf(Field(&TracedProcess::name, "fake-program"),
                                                 Field(&TracedProcess::finished, true))));
  ASSERT_THAT(names_in(trace, Activity::kKernel), ElementsAre("blur(float*)"));
  const TraceEvent kernel = events_of(trace, Activity::kKernel)[0];
  EXPECT_EQ(trace.label_of(kernel).launch, (LaunchShape{{5, 4, 3}, {64, 2, 1}, 40, 24, 128}));
  EXPECT_EQ(trace.lanes[kernel.lane].id, 7);
  ASSERT_THAT(trace.gpus, SizeIs(1));
  EXPECT_EQ(trace.gpus[0].device.name, "Fake GPU 1");
  EXPECT_EQ(trace.gpus[0].device.uuid, "GPU-a1a1a1a1-a1a1-a1a1-a1a1-a1a1a1a1a1a1");
}

TEST_F(Injected, ListsEachCallOnceAndNoChatter) {
  const Trace trace = play({"start", "chatter", "launch", "driver-launch"}).trace;
  EXPECT_THAT(names_in(trace, Activity::kApiCall),
              ElementsAre("cuInit", "cudaLaunchKernel", "cuLaunchKernel"));
  EXPECT_THAT(launchers_in(trace), ElementsAre("cuLaunchKernel", "cudaLaunchKernel"));
}

TEST_F(Injected, EachThreadHasItsLane) {
  const Trace trace = play({"start", "launch", "launch-in-thread"}).trace;
  const std::vector<TraceEvent> calls = events_of(trace, Activity::kApiCall, "Launch");
  ASSERT_THAT(calls, SizeIs(2));
  EXPECT_EQ(trace.lanes[calls[0].lane].id, trace.processes[0].pid);
  EXPECT_NE(calls[0].lane, calls[1].lane);
}

TEST_F(Injected, ACopyBearsItsAddressOnTheHost) {
  const Trace trace = play({"start", "upload", "download"}).trace;
  EXPECT_THAT(events_of(trace, Activity::kUpload), ElementsAre(Field(&TraceEvent::memory, 0x2000)));
  EXPECT_THAT(events_of(trace, Activity::kDownload), ElementsAre(Field(&TraceEvent::memory, 0x1000)));
}

TEST_F(Injected, OneEditedByteInOneOfManyRoundTripsIsSeen) {
  for (const std::string step : {"round-trips", "async-round-trips"}) {
    SCOPED_TRACE(step);
    const auto uploads = [](const Trace& trace, std::string_view verdict) {
      return events_of(trace, Activity::kOverhead, std::string{verdict}).size();
    };
    // The first round trip only shows that the buffer makes them, and an edit ends the checks.
    const Trace unchanged = play({"start", step}).trace;
    EXPECT_EQ(uploads(unchanged, kHashingUnchangedUploads), 10);
    EXPECT_EQ(uploads(unchanged, kHashingEditedUploads), 0);
    const Trace edited = play({"start", "edited-" + step}).trace;
    EXPECT_EQ(uploads(edited, kHashingUnchangedUploads), 8);
    EXPECT_EQ(uploads(edited, kHashingEditedUploads), 1);
  }
}

TEST_F(Injected, NewUploadsAreToldFromRepeatedOnesAndAWrongSizeIsNotRead) {
  const Profile profile = play({"start", "repeated-uploads"});
  EXPECT_EQ(profile.ending.exit_status, 0);
  EXPECT_THAT(events_of(profile.trace, Activity::kOverhead, std::string{kSamplingRepeatedUploads}),
              SizeIs(3));
  EXPECT_THAT(events_of(profile.trace, Activity::kOverhead, std::string{kSamplingNewUploads}), SizeIs(1));
}

TEST_F(Injected, AnEarlierDownloadIsRecognizedInAnotherBuffer) {
  const Trace trace = play({"start", "returned-upload"}).trace;
  const std::vector<TraceEvent> samples = events_of(trace, Activity::kOverhead, "sampling");
  ASSERT_THAT(samples, SizeIs(2));
  EXPECT_EQ(trace.label_of(samples[0]).name, kSamplingReturnedUploads);
  EXPECT_EQ(trace.label_of(samples[1]).name, kSamplingUnrelatedUploads);
}

TEST_F(Injected, AFaultOnTheHostHasTheLineOfItsInstruction) {
  const Trace trace = play({"start", "host-fault"}).trace;
  EXPECT_THAT(trace.sites[events_of(trace, Activity::kOverhead, std::string{kHostFault}).at(0).site].function,
              StartsWith("touch_managed_memory at fake_program.cpp:"));
}

TEST_F(Injected, WhatAKernelLaunchesIsAKernelThatFollowsIt) {
  const Trace trace = play({"start", "device-runtime", "launch-with-children"}).trace;
  ASSERT_THAT(names_in(trace, Activity::kKernel), ElementsAre("blur(float*)", "children of blur(float*)"));
  const std::vector<TraceEvent> kernels = events_of(trace, Activity::kKernel);
  EXPECT_EQ(kernels[1].start_ns, kernels[0].end_ns);
  EXPECT_EQ(kernels[1].duration_ns(), 1'000'000);
  EXPECT_THAT(events_of(trace, Activity::kDeviceCopy), IsEmpty());
  EXPECT_THAT(names_in(play({"start", "launch-with-children"}).trace, Activity::kKernel),
              ElementsAre("blur(float*)"));
}

TEST_F(Injected, KernelsRunOneAtATimeOnlyOnceAGraphMayLaunchKernels) {
  const Profile profile = play({"start", "device-runtime", "graph"});
  EXPECT_EQ(profile.ending.exit_status, 0);
  EXPECT_THAT(profile.trace.warnings, ElementsAre(HasSubstr("one at a time")));
  EXPECT_FALSE(profile.trace.label_of(events_of(profile.trace, Activity::kKernel).at(0)).launch);
  EXPECT_THAT(play({"start", "graph"}).trace.warnings, IsEmpty());
}

TEST_F(Injected, TheDefaultStreamIsKnown) {
  const Trace trace = play({"start", "new-context", "launch", "upload"}).trace;
  EXPECT_TRUE(trace.lanes.at(events_of(trace, Activity::kKernel).at(0).lane).is_default_stream);
  EXPECT_FALSE(trace.lanes.at(events_of(trace, Activity::kUpload).at(0).lane).is_default_stream);
}

TEST_F(Injected, AGraphOfSerialKernelsIsTimedAsAWhole) {
  const Trace trace = play({"start", "launch-graph"}, {.serial = true}).trace;
  ASSERT_THAT(names_in(trace, Activity::kKernel), ElementsAre("graph from blur(float*)"));
  const TraceEvent graph = events_of(trace, Activity::kKernel).at(0);
  EXPECT_GE(graph.duration_ns(), 1'000'000);
  EXPECT_FALSE(trace.label_of(graph).launch);
  EXPECT_EQ(trace.lost_records, 0);
}

TEST_F(Injected, ALaunchOnTheThreadsOwnStreamSurvivesAReset) {
  const Profile profile = play({"start", "launch", "reset", "launch-on-own-stream", "launch-on-own-stream"});
  EXPECT_EQ(profile.ending.signal, 0);
  EXPECT_THAT(
      names_in(profile.trace, Activity::kApiCall),
      ElementsAre("cuInit", "cudaLaunchKernel", "cudaDeviceReset", "cuLaunchKernel", "cudaLaunchKernel"));
  EXPECT_THAT(events_of(profile.trace, Activity::kKernel), SizeIs(3));
}

TEST_F(Injected, AThreadGoesOnRecordingAfterAnotherEndedAContext) {
  const Trace trace = play({"start", "reset-during-wait", "launch-on-own-stream"}).trace;
  ASSERT_THAT(names_in(trace, Activity::kApiCall),
              ElementsAre("cuInit", "cudaStreamSynchronize", "cuLaunchKernel"));
  const std::vector<TraceEvent> calls = events_of(trace, Activity::kApiCall);
  EXPECT_LE(calls[1].end_ns, calls[2].start_ns);
}

TEST_F(Injected, SaysThatAKernelsTransfersOfPinnedMemoryHaveNoRecord) {
  EXPECT_THAT(play({"start", "launch-on-pinned"}).trace.warnings,
              ElementsAre(HasSubstr("blur are given pinned host memory")));
}

TEST_F(Injected, SaysThatAChildWithAClearedEnvironmentWasNotTraced) {
  const Profile profile =
      record_program({.command = {"env", "-i", sibling_program("fake-program"), "pause", "pause"}});
  EXPECT_THAT(profile.trace.warnings, ElementsAre(HasSubstr("loaded the CUDA driver but was not traced")));
}

TEST_F(Injected, ASiteIsTheCallerBeyondTheRuntimeAndTheKernelsWrapper) {
  EXPECT_THAT(sites_of(play({"start", "launch"}).trace, "cudaLaunchKernel"),
              ElementsAre(testing::MatchesRegex("launch at fake_program.cpp:[0-9]+")));
}

TEST_F(Injected, SitesThatTakeTurnsAreSampledAlikeAndSparingly) {
  const std::multiset<std::string> sites = sites_of(play({"start", "two-sites"}).trace, "Synchronize");
  const auto firsts =
      std::ranges::count_if(sites, [](const std::string& site) { return site.starts_with("first_of_two"); });
  EXPECT_THAT(sites.size(), AllOf(testing::Gt(50), testing::Lt(2000)));
  EXPECT_NEAR(static_cast<double>(firsts) / static_cast<double>(sites.size()), 0.5, 0.2);
}

TEST_F(Injected, KeepsRangesFromBeforeCudaStartsEachDomainOnItsOwnStack) {
  const Profile profile = play({"ranges", "start", "launch"});
  if (profile.ending.exit_status == kWithoutNvtx) GTEST_SKIP() << "needs NVTX's headers";
  ASSERT_THAT(names_in(profile.trace, Activity::kRange),
              ElementsAre("outer", "crossing µ", "never closed", "inner"));
  const std::vector<TraceEvent> ranges = events_of(profile.trace, Activity::kRange);
  EXPECT_LT(ranges[3].end_ns, ranges[0].end_ns);
  EXPECT_LT(ranges[0].end_ns, ranges[1].end_ns);
  EXPECT_GT(ranges[2].end_ns, events_of(profile.trace, Activity::kKernel).at(0).end_ns);
  EXPECT_THAT(play({"ranges"}).trace.processes, IsEmpty());
}

TEST_F(Injected, RangesWithEverNewNamesAreMergedButNotLost) {
  const Profile profile = play({"start", "numbered-ranges"});
  if (profile.ending.exit_status == kWithoutNvtx) GTEST_SKIP() << "needs NVTX's headers";
  EXPECT_EQ(events_of(profile.trace, Activity::kRange).size(), 60'000);
  EXPECT_GE(events_of(profile.trace, Activity::kRange, "step ######").size(), 10'000);
  EXPECT_THAT(profile.trace.warnings, ElementsAre(testing::HasSubstr("too many names")));
}

TEST_F(Injected, AKilledProgramLeavesItsWorkAndTheCallThatItWasIn) {
  const Profile profile = play({"start", "launch", "killed-waiting"});
  EXPECT_EQ(profile.ending.signal, SIGKILL);
  EXPECT_THAT(profile.trace.processes, ElementsAre(Field(&TracedProcess::finished, false)));
  EXPECT_THAT(events_of(profile.trace, Activity::kKernel), SizeIs(1));
  EXPECT_THAT(events_of(profile.trace, Activity::kApiCall, "Synchronize"), SizeIs(1));
}

TEST_F(Injected, AChildForkedBeforeCudaStartsIsAProcessOfItsOwn) {
  const Trace trace = play({"fork", "start", "launch"}).trace;
  EXPECT_THAT(trace.processes, AllOf(SizeIs(2), Each(Field(&TracedProcess::finished, true))));
  EXPECT_THAT(events_of(trace, Activity::kKernel), SizeIs(2));
  EXPECT_THAT(trace.gpus, SizeIs(1));
  EXPECT_THAT(launchers_in(trace), ElementsAre("cudaLaunchKernel"));
}

TEST_F(Injected, AChildForkedLaterRepeatsNothingOfItsParent) {
  const Trace trace = play({"start", "launch", "fork"}).trace;
  EXPECT_THAT(trace.processes, ElementsAre(Field(&TracedProcess::finished, true)));
  EXPECT_THAT(events_of(trace, Activity::kKernel), SizeIs(1));
}

TEST_F(Injected, AChildThatOutlivesTheProgramIsUnfinished) {
  const Trace trace = record_program({.command = {"sh", "-c", R"("$0" start launch outlive-parent & wait)",
                                                  sibling_program("fake-program")}})
                          .trace;
  EXPECT_THAT(trace.processes, ElementsAre(Field(&TracedProcess::finished, false)));
  EXPECT_THAT(events_of(trace, Activity::kKernel), SizeIs(1));
}

TEST_F(Injected, CountsDroppedAndUnfinishedRecords) {
  const Trace trace = play({"start", "launch", "lose"}).trace;
  EXPECT_EQ(trace.lost_records, 6);
  EXPECT_THAT(events_of(trace, Activity::kKernel), SizeIs(1));
}

TEST_F(Injected, SaysWhenPagingIsRefused) {
  EXPECT_FALSE(play({"no-paging", "start"}).trace.paging_recorded);
}

TEST_F(Injected, TroubleBecomesAWarningAndSparesTheProgram) {
  const auto expect_warning = [](const Profile& profile, const std::string& words) {
    EXPECT_EQ(profile.ending.exit_status, 0);
    EXPECT_THAT(profile.trace.warnings, ElementsAre(HasSubstr(words)));
  };
  expect_warning(play({"cupti-held", "start", "launch"}), "another tool holds CUPTI");
  expect_warning(play({"start", "launch", "launch-unrecorded"}), "another profiler");
  expect_warning(play({"little-room", "start", "launch"}), "could not be written");
  setenv("GTUNE_CUPTI_LIBRARY", "/nonexistent", /*replace=*/1);
  expect_warning(play({"start", "launch"}), "GTUNE_CUPTI_LIBRARY cannot be loaded");
}

TEST_F(Injected, AWindowLeavesOutWhatLiesBeforeAndAfterIt) {
  const std::vector<std::string> steps{"start", "launch", "pause", "driver-launch"};
  const Trace late = play(steps, {.skip = 500ms}).trace;
  EXPECT_EQ(late.window.start_ns, 500'000'000);
  EXPECT_THAT(names_in(late, Activity::kApiCall), ElementsAre("cuLaunchKernel"));

  const Profile early = play(steps, {.duration = 500ms});
  EXPECT_EQ(early.trace.window, (Window{0, 500'000'000}));
  EXPECT_THAT(launchers_in(early.trace), ElementsAre("cudaLaunchKernel"));
  EXPECT_THAT(early.trace.processes, ElementsAre(Field(&TracedProcess::finished, true)));

  EXPECT_THAT(play({"start"}, {.skip = 1h}).trace.warnings, Contains(StartsWith("the program ended")));
}

}  // namespace
}  // namespace gtune
