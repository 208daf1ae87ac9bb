// recorded_h100.tar.xz holds a database that gtune wrote on an H100. Runs 1 to 4 are smooth, 5 is conv with a
// 63x63 filter, 6 enhance, 7 an interrupted sweep of add for energy, and 8 add on 64x64 images.
#include "tests/tuner/cli/without_gpu.hpp"

namespace gtune {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

class Explain : public WithoutGpu {
 protected:
  Explain() { std::filesystem::copy_file(GTUNE_RECORDED_SWEEPS, database()); }

  [[nodiscard]] Json explain(const std::string& arguments) const {
    return json("explain --all " + arguments);
  }

  static Rows ids_of(const Json& report) {
    Rows ids;
    for (const Json& finding : report.at("findings")) ids.push_back(finding.at("id"));
    return ids;
  }
  [[nodiscard]] Rows ids(const std::string& arguments) const { return ids_of(explain(arguments)); }

  /// The trial that is the measure of this finding.
  [[nodiscard]] Json measure_of(const std::string& id, const std::string& arguments) const {
    const Json report = explain(arguments);
    for (const Json& finding : report.at("findings")) {
      if (finding.at("id") == id && finding.at("gain_source") == "measured")
        return explain("--trial " + finding.at("measured_by").dump()).at("trial");
    }
    throw std::runtime_error{id + " is not measured in " + report.dump(1)};
  }
};

TEST_F(Explain, TakesTheLatestRunsHeadlineWinnerAndFitsAScreenWithoutWriting) {
  const std::string before = content_of(database());
  const Json report = explain("");
  EXPECT_EQ(report.at("run"), 8);
  EXPECT_EQ(report.at("trial").at("workload").at("batch"), 16);
  EXPECT_EQ(report.at("trial").at("caller_memory"), "pinned");
  EXPECT_GT(report.at("split").at("total_us"), 0);
  EXPECT_GT(report.at("trial").at("frame_energy_j"), 0);
  const std::string text = succeed("explain").out;
  EXPECT_THAT(text, HasSubstr("Trial " + report.at("trial").at("trial").dump()));
  EXPECT_THAT(text, HasSubstr("for the whole GPU"));
  EXPECT_LE(std::ranges::count(text, '\n'), 36);
  EXPECT_TRUE(content_of(database()) == before);
}

TEST_F(Explain, AWinnerAtThePciePeakIsToldSoAndNoMore) {
  EXPECT_THAT(ids("smooth"), ElementsAre("transfer-bound", "at-limit"));
  EXPECT_EQ(measure_of("transfer-bound", "smooth").at("caller_memory"), "device");
}

TEST_F(Explain, AKernelAsFastAsACopyIsAtItsPeakAndTheBaselineIsNot) {
  EXPECT_THAT(ids("7 --memory device"), ElementsAre("at-limit"));
  EXPECT_THAT(ids("7 --set variant=plain"), ElementsAre("memory-bound"));
}

TEST_F(Explain, EachMemoryModeGetsItsOwnCauseFirst) {
  for (const auto& [mode, cause] : std::map<std::string, std::string>{{"pageable", "pageable-copies"},
                                                                      {"staged", "pageable-copies"},
                                                                      {"managed", "page-faults"},
                                                                      {"prefetched", "page-faults"}}) {
    const std::string arguments = "smooth --precision u8 --batch 1 --memory " + mode;
    EXPECT_EQ(ids(arguments).at(0), cause) << mode;
    EXPECT_THAT(ids(arguments), Not(Contains("transfer-bound"))) << mode;
    EXPECT_EQ(measure_of(cause, arguments).at("config").at("memory"), "pinned") << mode;
  }
}

TEST_F(Explain, WholeCallCausesAreMeasuredByTheTrialThatLacksThem) {
  EXPECT_GT(
      measure_of("no-overlap", "smooth --batch 4 --memory pinned --set streams=1").at("config").at("streams"),
      1);
  EXPECT_EQ(measure_of("round-trips", "enhance --memory pinned --set variant=round_trips")
                .at("config")
                .at("variant"),
            "resident");
  EXPECT_EQ(measure_of("small-copies", "8 --batch 1").at("workload").at("batch"), 16);
  EXPECT_EQ(measure_of("launch-bound", "8 --batch 1 --memory device").at("workload").at("batch"), 16);
  EXPECT_EQ(measure_of("cpu-wins", "8").at("device").at("kind"), "cpu");
  EXPECT_THAT(ids("enhance --baseline"), testing::IsSupersetOf({"round-trips", "pageable-copies"}));
}

TEST_F(Explain, AnUntracedKernelWithoutCountersIsJudgedByItsRecords) {
  EXPECT_EQ(measure_of("compute-bound", "conv --set variant=constant").at("config").at("variant"), "fft");
  EXPECT_THAT(measure_of("constant-cache", "conv --set variant=constant")
                  .at("config")
                  .at("variant")
                  .get<std::string>(),
              testing::AnyOf("shared", "global"));
}

TEST_F(Explain, NoCountersIgnoresTheStoredOnesAndSaysWhatItCouldNotJudge) {
  const Json counted = explain("conv --baseline");
  EXPECT_THAT(counted.at("findings").dump(), HasSubstr("\"counters\""));
  const Json plain = explain("conv --baseline --no-counters");
  EXPECT_THAT(plain.at("findings").dump(), Not(HasSubstr("\"counters\"")));
  EXPECT_THAT(plain.at("unjudged").dump(), HasSubstr("bank-conflicts"));
}

TEST_F(Explain, AnEnergyRunChoosesByEnergyEvenUnfinished) {
  EXPECT_THAT(succeed("explain 7").out, HasSubstr("energy in run 7, which is unfinished"));
  EXPECT_EQ(explain("7").at("trial").at("config").at("memory"), "mapped");
}

TEST_F(Explain, SaysWhyOneBeatsAnotherInEitherOrder) {
  const Json winner = explain("smooth --memory device");
  const std::string fast = winner.at("trial").at("trial").dump();
  const std::string slow = winner.at("baseline").dump();
  const Json report = explain("--trial " + slow + " --against " + fast);
  EXPECT_EQ(report.at("winner").dump(), fast);
  EXPECT_EQ(report.at("beyond_noise"), true);
  EXPECT_EQ(report.at("differences").at(0).at("loser"), "plain");
  EXPECT_THAT(report.at("contrasts").dump(),
              AllOf(HasSubstr("registers"), HasSubstr("instructions per frame")));
  EXPECT_THAT(ids_of(report), Not(IsEmpty()));
  EXPECT_EQ(explain("smooth --memory device --against " + slow).at("findings"), report.at("findings"));
  EXPECT_THAT(succeed("explain --trial " + fast + " --against " + fast).out, HasSubstr("within noise"));
}

TEST_F(Explain, AFailedTrialShowsItsReasonAsTextAndTheNearestThatPassed) {
  static_cast<void>(
      query("UPDATE trials SET status = 'crashed', reason = 'a fault' || char(27) WHERE id = 385"));
  EXPECT_THAT(succeed("explain --trial 385").out,
              AllOf(HasSubstr("crashed: a fault"), HasSubstr("passed with"), Not(HasSubstr("\x1b"))));
  EXPECT_TRUE(explain("--trial 385").at("trial").at("time_us").is_null());
}

TEST_F(Explain, ReadsWinnersFilesAndDatabasesOfSchema1) {
  succeed("export smooth -o winners.json");
  const Json exported = explain("--db winners.json --memory managed,prefetched");
  EXPECT_EQ(ids_of(exported).at(0), "page-faults");
  EXPECT_THAT(exported.at("unjudged").dump(), HasSubstr("limits"));
  EXPECT_EQ(run("explain --db winners.json --trial 1").status, 2);

  std::filesystem::copy_file(GTUNE_SCHEMA_1, folder() / "old.db");
  const Json old = explain("smooth --db old.db");
  EXPECT_THAT(old.at("trial").at("kernels").at(0).at("launches"), Not(IsEmpty()));
  EXPECT_EQ(explain("3 --db old.db").at("trial").at("device").at("kind"), "cpu");
  EXPECT_TRUE(content_of(folder() / "old.db") == content_of(GTUNE_SCHEMA_1));
}

TEST_F(Explain, ASetThatTheLatestFamilyLacksMovesOnToAnEarlierRun) {
  EXPECT_EQ(explain("--set variant=register_tile").at("trial").at("config").at("variant"), "register_tile");
  EXPECT_THAT(run("explain --set variant=absent").err, HasSubstr("'absent'"));
}

TEST_F(Explain, NoTrialExceedsThePciePeak) {
  EXPECT_THAT(succeed("explain 7").out, testing::ContainsRegex(" (100|9[0-9])% of the interconnect peak"));
}

TEST_F(Explain, TracedTimesFitTheTimedCall) {
  const Json report = explain("--trial 251");
  const Json& idle = report.at("findings").at(0).at("evidence").at(2);
  ASSERT_EQ(idle.at("name"), "time with no kernel running");
  EXPECT_LT(idle.at("value"), report.at("trial").at("time_us"));
}

TEST_F(Explain, AWinnerWithManyOutputsInEachThreadIsNotToldToHaveSeveral) {
  const std::string advice = "several outputs in each thread";
  EXPECT_THAT(explain("2 --memory device").at("findings").dump(),
              AllOf(HasSubstr("compute-bound"), Not(HasSubstr(advice))));
}

TEST_F(Explain, BestShowsTheEnergyThatExplainDoes) {
  const Json winner = explain("").at("trial");
  const Json best = json("best add").at("best");
  const auto entry =
      std::ranges::find(best, winner.at("trial"), [](const Json& one) { return one.at("trial"); });
  ASSERT_NE(entry, best.end());
  EXPECT_EQ(entry->at("frame_energy_j"), winner.at("frame_energy_j"));
}

/// Adds a run 9 with a copy of trial 1 under `key`, and a trial 1001 that is faster than any other of that
/// workload.
class ExplainBesideAnotherRun : public Explain {
 protected:
  void add_run(const std::string& key) const {
    static_cast<void>(
        query("INSERT INTO runs SELECT 9, device_id, family, command, objective, started_at, finished_at "
              "FROM runs WHERE id = 1"));
    add_trial(1000, 1, key, "config", "median_us");
    add_trial(1001, 59, "'new'", "json_set(config, '$.rows', 3)", "3");
  }

  void add_trial(int id, int like, const std::string& key, const std::string& config,
                 const std::string& time) const {
    static_cast<void>(query(
        "INSERT INTO trials SELECT " + std::to_string(id) + ", 9, device_id, workload_id, " + key + ", " +
        config + ", 'search', cache, status, reason, " + time + ", " + time + ", " + time +
        ", calls_per_sample, stop, error, device_bytes, input_bytes, output_bytes, operations, sm_clock_mhz, "
        "memory_clock_mhz, throttling, kernels, compiler, measured_at FROM trials WHERE id = " +
        std::to_string(like)));
  }

  [[nodiscard]] Json measure() const { return explain("--trial 16").at("findings").at(0).at("measured_by"); }
};

TEST_F(ExplainBesideAnotherRun, ThatMeasuredAlikeTakesItsTrials) {
  add_run("key");
  EXPECT_EQ(measure(), 1001);
}

TEST_F(ExplainBesideAnotherRun, OnOtherDataIgnoresIt) {
  add_run("'other data'");
  EXPECT_EQ(measure(), 24);
}

TEST_F(ExplainBesideAnotherRun, WithOneKernelEditedIgnoresIt) {
  add_run("key");
  add_trial(1002, 21, "'edited'", "config", "median_us");
  EXPECT_EQ(measure(), 24);
}

TEST_F(WithoutGpu, ExplainCitesNoTrialOfAnotherSeed) {
  const std::string sweep = "sweep smooth --size 40x24 --precision u8 --batch 1 --set threads=1";
  succeed(sweep + " --budget 2");
  const Json before = json("explain");
  succeed(sweep + " --seed 7");
  EXPECT_EQ(json("explain 1"), before);
}

TEST_F(Explain, NamesWhatItCannotFind) {
  for (const auto& [arguments, cause] :
       std::map<std::string, std::string>{{"99", "the latest is 8"},
                                          {"reduce", "gtune sweep reduce"},
                                          {"blur", "'blur'"},
                                          {"--trial 9999", "no trial 9999"},
                                          {"--trial first", "'first'"},
                                          {"--against 9999", "no trial 9999"},
                                          {"conv --trial 1", "not one of conv's"},
                                          {"5 --trial 1", "not one of run 5's"},
                                          {"--trial 1 --baseline", "leave out"},
                                          {"5 --precision f16", "run 5 has no trial"},
                                          {"smooth --set colour=red", "'colour'"},
                                          {"--db absent.db", "absent.db"}}) {
    const Transcript transcript = run("explain " + arguments);
    EXPECT_EQ(transcript.status, 2) << transcript;
    EXPECT_THAT(transcript.err, HasSubstr(cause));
  }
}

TEST_F(WithoutGpu, ExplainFollowsASweepOfTheCpu) {
  EXPECT_THAT(run("explain").err, HasSubstr("nothing to explain yet"));
  EXPECT_THAT(succeed(kSmallSweep).out, HasSubstr("gtune explain 1"));
  EXPECT_EQ(json("explain").at("trial").at("trial"), json(kSmallSweep).at("best").at(0).at("trial"));
}

}  // namespace
}  // namespace gtune
