// Synthetic trials, each with one thing wrong.
#include "profiler/analysis/trial/explain_trial.hpp"

#include <gmock/gmock.h>

#include "tests/kernels/devices.hpp"

namespace gtune {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

/// A frame is 2 MB each way: 40 us up, 40 us down, 40 us both ways at once, and 1 us through L2.
class ExplainTrial : public testing::Test {
 protected:
  Trial& add(const char* memory, double time_us, Config config = {}, std::int64_t batch = 1) {
    config.insert({{"variant", "a"}, {"memory", memory}, {"chunk", batch}});
    const LaunchShape shape{{13200, 1, batch}, {256, 1, 1}, 32};
    trials.push_back(
        {.id = TrialId{std::ssize(trials) + 1},
         .workload = {"toy", {1000, 500}, ElementType::kF32, batch},
         .config = config,
         .work = {2'000'000 * batch, 2'000'000 * batch, 500'000 * batch},
         .result = {.timing = {{time_us}, time_us, 0.99 * time_us, 1.01 * time_us}},
         .kernels = {{.name = "k", .registers = 32, .spill_bytes = 0, .launches = {{shape, 1}}}}});
    return trials.back();
  }

  [[nodiscard]] TrialRecords records_of(int id) const {
    TrialRecords records{{trials.at(id - 1)}, device, peaks, {}, rival};
    for (const Trial& trial : trials) records.others.push_back({trial});
    return records;
  }
  [[nodiscard]] Finding first(int id) const { return explain_trial(records_of(id)).findings.at(0); }

  static std::vector<std::string_view> ids_of(const Explanation& explanation) {
    std::vector<std::string_view> found;
    for (const Finding& finding : explanation.findings) found.push_back(name(finding.id));
    return found;
  }
  [[nodiscard]] std::vector<std::string_view> ids(int id) const {
    return ids_of(explain_trial(records_of(id)));
  }

  std::vector<Trial> trials;
  DeviceInfo device = example::h100();
  std::optional<Trial> rival;
  Peaks peaks{{"upload_gbps", 50},         {"download_gbps", 50},  {"both_ways_gbps", 100},
              {"l2_gbps", 4000},           {"memory_gbps", 3000},  {"launch_and_wait_us", 8},
              {"launch_in_graph_us", 0.1}, {"launch_queued_us", 3}};
};

TEST_F(ExplainTrial, AnEstimateBecomesAMeasurementOnceASiblingDiffersInJustThat) {
  add("pageable", 400);
  add("device", 2);
  add("pinned", 60, {{"variant", "b"}});
  EXPECT_EQ(first(1).speedup_source, SpeedupSource::kEstimated);
  EXPECT_DOUBLE_EQ(first(1).after_us, 40 + 2 + 40 + 8);

  add("pinned", 104, {{"streams", 1}, {"graph", 0}});
  EXPECT_THAT(ids(1), ElementsAre("pageable-copies"));
  EXPECT_EQ(first(1).speedup_source, SpeedupSource::kMeasured);
  EXPECT_EQ(first(1).measured_by, TrialId{4});
  EXPECT_EQ(first(1).after_us, 104);
  EXPECT_THAT(first(1).advice, testing::EndsWith(": memory=pinned."));
}

TEST_F(ExplainTrial, ASiblingThatIsNoFasterBeyondNoiseOverrulesTheEstimate) {
  add("pageable", 400);
  add("device", 2);
  add("pinned", 300).result.timing.high_us = 420;
  EXPECT_THAT(ids(1), IsEmpty());
}

TEST_F(ExplainTrial, AHostThatDriftsBetweenSearchAndFinalIsNoSpeedup) {
  add("device", 32, {}, 16);
  add("pinned", 1000, {{"chunk", 1}, {"streams", 3}}, 16).stage = Stage::kFinal;
  add("pinned", 900, {{"chunk", 1}, {"streams", 4}}, 16);
  EXPECT_THAT(ids(2), Contains("no-overlap"));
  add("pinned", 905, {{"chunk", 1}, {"streams", 3}}, 16);
  EXPECT_THAT(ids(2), Not(Contains("no-overlap")));
}

TEST_F(ExplainTrial, PageFaultsAreMeasuredAgainstTheBetterRemedy) {
  add("managed", 2000);
  add("device", 2);
  add("prefetched", 1100);
  EXPECT_THAT(first(1).advice, HasSubstr("memory=prefetched"));
  add("pinned", 100);
  EXPECT_THAT(ids(1), ElementsAre("page-faults"));
  EXPECT_EQ(first(1).after_us, 100);
}

TEST_F(ExplainTrial, ACallAtThePciePeakGetsNoKernelFindings) {
  add("pinned", 700, {{"chunk", 1}, {"streams", 4}}, 16);
  add("device", 300, {}, 16);
  add("device", 20, {{"variant", "b"}}, 16);
  EXPECT_THAT(ids(1), ElementsAre("transfer-bound", "at-limit"));
  rival = add("pageable", 500, {{"variant", "cpu"}}, 16);
  trials.pop_back();
  EXPECT_THAT(ids(1), ElementsAre("transfer-bound", "cpu-wins", "at-limit"));
}

TEST_F(ExplainTrial, AKernelAtItsPeakGetsNothingElseUnlessAnotherBeatsIt) {
  add("device", 1.05);
  EXPECT_THAT(ids(1), ElementsAre("at-limit"));
  EXPECT_THAT(explain_trial(records_of(1)).unjudged, IsEmpty());
  add("device", 0.7, {{"variant", "fft"}}).work.operations /= 4;
  EXPECT_THAT(ids(1), ElementsAre("compute-bound"));
  EXPECT_THAT(first(1).advice, HasSubstr("variant=fft"));
}

TEST_F(ExplainTrial, ASpillIsMeasuredByTheNeighbourThatHasNoneOrOverruledByIt) {
  add("device", 20, {{"rows", 16}}).kernels[0].spill_bytes = 512;
  EXPECT_EQ(first(1).speedup_source, SpeedupSource::kEstimated);
  add("device", 12, {{"rows", 8}});
  EXPECT_THAT(ids(1), ElementsAre("register-spill"));
  EXPECT_EQ(first(1).measured_by, TrialId{2});
  EXPECT_THAT(first(1).advice, HasSubstr("rows=8"));
  trials.pop_back();
  add("device", 25, {{"rows", 8}});
  EXPECT_THAT(ids(1), IsEmpty());
}

TEST_F(ExplainTrial, AKernelsSpeedupCountsOnlyAsFarAsTheKernelIsExposed) {
  add("pageable", 500);
  add("device", 100);
  add("device", 20, {{"variant", "b"}});
  const Finding kernel = explain_trial(records_of(1)).findings.at(1);
  EXPECT_EQ(kernel.speedup_source, SpeedupSource::kEstimated);
  EXPECT_DOUBLE_EQ(kernel.after_us, 420);
  EXPECT_THAT(kernel.advice, HasSubstr("variant=b"));
}

TEST_F(ExplainTrial, DoublesAreMeasuredAgainstTheSameConfigurationInFloats) {
  peaks["multiply_add_f64_gops"] = 5;
  add("device", 140).workload.precision = ElementType::kF64;
  add("device", 60);
  EXPECT_EQ(first(1).id, FindingId::kFp64Bound);
  EXPECT_EQ(first(1).measured_by, TrialId{2});
}

TEST_F(ExplainTrial, ThrottlingCountsOnlyIfTheClockFell) {
  peaks["top_clock_mhz"] = 2000;
  add("device", 100).result.conditions = {1980, {}, "power-cap"};
  EXPECT_THAT(ids(1), IsEmpty());
  trials[0].result.conditions.sm_clock_mhz = 1000;
  EXPECT_THAT(ids(1), ElementsAre("throttled"));
  EXPECT_DOUBLE_EQ(first(1).after_us, 50);
  add("device", 70).result.conditions = {2000, {}, ""};
  EXPECT_EQ(first(1).measured_by, TrialId{2});
}

TEST_F(ExplainTrial, SaysWhatNeedsCountersAndHowToAllowThem) {
  add("device", 100);
  TrialRecords records = records_of(1);
  records.others[0].counters = CounterReport{{}, "ask root"};
  EXPECT_THAT(explain_trial(records).unjudged,
              ElementsAre(AllOf(HasSubstr("uncoalesced"), HasSubstr("ask root"))));
}

TEST_F(ExplainTrial, AFailedTrialHasNoFindingsAndIsNobodysRemedy) {
  add("device", 100);
  add("device", 0, {{"variant", "b"}}).result = {Status::kCrashed, "a fault"};
  EXPECT_THAT(ids(1), IsEmpty());
  EXPECT_THAT(ids(2), IsEmpty());
  const HeadToHead result = head_to_head(records_of(2), records_of(1));
  EXPECT_FALSE(result.first_wins);
  EXPECT_EQ(result.speedup, std::nullopt);
}

TEST_F(ExplainTrial, ACpuTrialIsJudgedByItsSiblings) {
  device = example::cpu();
  peaks = {};
  add("pageable", 900, {{"threads", 1}});
  add("pageable", 500, {{"threads", 2}});
  EXPECT_THAT(first(1).advice, HasSubstr("threads=2"));
  EXPECT_THAT(ids(2), ElementsAre("at-limit"));
}

TEST_F(ExplainTrial, AFasterKernelAloneNamesNoCause) {
  add("device", 100).kernels[0].spill_bytes = 4;
  add("device", 10, {{"variant", "b"}}).work.operations /= 2;
  EXPECT_THAT(ids(1), ElementsAre("slower-config"));
  EXPECT_EQ(first(1).measured_by, TrialId{2});
  EXPECT_THAT(first(1).advice, HasSubstr("variant=b"));
  EXPECT_THAT(explain_trial(records_of(1)).unjudged, ElementsAre(HasSubstr("latency-bound")));
}

TEST_F(ExplainTrial, MoreLaunchesAreTheCauseOnlyIfTheirTrafficTakesMostOfTheTime) {
  add("device", 14).kernels[0].launches[0].count = 10;
  add("device", 4, {{"variant", "b"}});
  add("device", 14, {{"variant", "c"}}).kernels[0].launches[0].count = 2;
  EXPECT_THAT(ids(1), ElementsAre("memory-bound"));
  EXPECT_THAT(first(1).claim, HasSubstr("10 launches"));
  EXPECT_THAT(ids(3), ElementsAre("slower-config"));
}

TEST_F(ExplainTrial, ANoisyLeaderDoesNotHideASteadyOneThatIsFaster) {
  add("device", 100);
  add("device", 50, {{"variant", "b"}}).result.timing.high_us = 120;
  add("device", 80, {{"variant", "c"}});
  EXPECT_EQ(first(1).measured_by, TrialId{3});
  device = example::cpu();
  EXPECT_THAT(ids(1), ElementsAre("slower-config"));
  EXPECT_EQ(first(1).measured_by, TrialId{3});
}

TEST_F(ExplainTrial, AHostsDriftIsNotPutDownToASmallKernel) {
  add("pageable", 1500);
  add("device", 10);
  add("device", 5, {{"variant", "b"}});
  add("pageable", 1300, {{"variant", "b"}});
  EXPECT_THAT(ids(1), ElementsAre("pageable-copies"));
}

TEST_F(ExplainTrial, ACallWhoseKernelWasNotTimedAloneHasAnEstimatedTransfer) {
  add("pinned", 45);
  add("device", 2, {{"variant", "b"}});
  EXPECT_EQ(first(1).id, FindingId::kTransferBound);
  EXPECT_EQ(first(1).speedup_source, SpeedupSource::kEstimated);
  EXPECT_EQ(first(1).measured_by, std::nullopt);
  add("pinned", 900, {{"variant", "c"}});
  EXPECT_THAT(ids(3), Not(Contains("transfer-bound")));
}

TEST_F(ExplainTrial, AFasterMappingSaysNothingOfTheChunks) {
  add("pinned", 1000, {{"chunk", 1}, {"streams", 3}}, 16);
  add("mapped", 800, {}, 16);
  EXPECT_THAT(ids(1), ElementsAre("no-overlap"));
  EXPECT_THAT(first(1).claim, AllOf(HasSubstr("own loads and stores"), Not(HasSubstr("chunks"))));
}

TEST_F(ExplainTrial, LaunchesAreBlamedOnlyForWhatTheyCost) {
  peaks["launch_in_graph_us"] = 0.8;
  add("device", 86);
  add("device", 4 * 80, {}, 4);
  EXPECT_THAT(ids(1), IsEmpty());
  add("device", 3, {{"variant", "b"}});
  add("device", 4 * 2, {{"variant", "b"}}, 4);
  EXPECT_THAT(ids(3), ElementsAre("launch-bound"));

  add("mapped", 12, {{"variant", "b"}}).work = {1000, 1000, 1000};
  EXPECT_EQ(first(5).id, FindingId::kLaunchBound);
  EXPECT_THAT(first(5).evidence, Contains(testing::Field(&Evidence::value, 8)));
}

TEST_F(ExplainTrial, WithNoCauseFoundTheWinnerOnTheSameMemoryIsNamed) {
  add("mapped", 50);
  add("device", 2);
  add("pageable", 41);
  EXPECT_THAT(ids(1), ElementsAre("transfer-bound", "at-limit"));
  add("pinned", 42, {{"variant", "b"}});
  EXPECT_THAT(ids(1), ElementsAre("transfer-bound", "slower-config"));
  EXPECT_EQ(explain_trial(records_of(1)).findings.at(1).measured_by, TrialId{4});
}

TEST_F(ExplainTrial, AKernelIsNotToldToDoWhatItDoes) {
  add("device", 1.4);
  EXPECT_THAT(first(1).advice, HasSubstr("16 bytes per thread"));
  trials[0].kernels[0].launches[0].shape = {{528, 1, 1}, {256, 1, 1}, 32};
  EXPECT_EQ(first(1).id, FindingId::kMemoryBound);
  EXPECT_THAT(first(1).advice, Not(HasSubstr("16 bytes per thread")));
}

TEST_F(ExplainTrial, HeadToHeadKeepsWhatOnlyTheLoserSuffersFrom) {
  add("pageable", 500);
  add("pinned", 200);
  add("device", 100);
  add("device", 20, {{"variant", "b"}});
  const HeadToHead result = head_to_head(records_of(1), records_of(2));
  EXPECT_FALSE(result.first_wins);
  EXPECT_TRUE(result.beyond_noise);
  EXPECT_EQ(result.speedup, 2.5);
  ASSERT_EQ(result.differences.size(), 1);
  EXPECT_EQ(result.differences[0].to, "pinned");
  EXPECT_EQ(ids(1).size(), 2);
  EXPECT_THAT(ids_of(result.explanation), ElementsAre("pageable-copies"));

  add("pinned", 201, {{"graph", 1}});
  EXPECT_FALSE(head_to_head(records_of(5), records_of(2)).beyond_noise);
}

}  // namespace
}  // namespace gtune
