#include "db/store.hpp"
#include "tests/db/examples.hpp"
#include "tests/kernels/devices.hpp"
#include "tests/tuner/cli/without_gpu.hpp"
#include "tests/tuner/support/committed.hpp"

namespace gtune {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;
using testing::SizeIs;

class Refusing : public WithoutGpu {
 protected:
  void expect_exit(int status, const std::string& arguments, const std::string& words) const {
    const Transcript transcript = run(arguments);
    EXPECT_EQ(transcript.status, status) << transcript;
    EXPECT_THAT(status == 4 ? transcript.out : transcript.err, HasSubstr(words)) << transcript;
  }
};

/// Synthetic: run 1 is an H100's, 2 a T4's, 3 a CPU's, 4 an unfinished one of the H100, and 5 and 6 are
/// profiles.
class CompareCommand : public Refusing {
 protected:
  CompareCommand() {
    Store store = Store::open_for_writing(database());
    const auto sweep = [&](const DeviceInfo& device, double time_us, bool finish) {
      Trial trial = example_trial("pageable", time_us + 4);
      trial.result.timing.samples_us.clear();
      for (int i = 0; i < 9; ++i) trial.result.timing.samples_us.push_back(time_us + i);
      const RunId run = store.begin_run({.family = "smooth", .device = device});
      store.add_trial(run, device, example_trial("pageable", 1e6));
      const TrialId id = store.add_trial(run, device, trial);
      if (finish) store.finish_run(run, {{id, Role::kWinner}}, {{id, "basis"}});
    };
    sweep(example_gpu(), 96, true);
    sweep(example::t4(), 396, true);
    sweep(example::cpu(), 996, true);
    sweep(example_gpu(), 46, false);
    Profile profile = example_profile();
    profile.trace.labels[1].name = "blur\x1b[2J(float*)";
    store.save_profile({}, profile, example_split());
    profile.trace.events.pop_back();
    store.save_profile({}, profile, {});
  }
};

TEST_F(CompareCommand, TakesRunsDevicesAndFilesOnEitherSide) {
  succeed("export smooth -o winners.json");
  write_scaled_winners(*this, "slower.json", 2);
  for (const auto& [sides, ratio] : {std::pair{"1 2", 4.0},
                                     {"h100 T4", 4},
                                     {"t4 cpu", 2.5},
                                     {"2 h10", 0.25},
                                     {"1 4", 0.5},
                                     {"results.db slower.json", 2},
                                     {"winners.json slower.json --family smooth", 2}}) {
    const Json row = json(std::string{"compare "} + sides).at("rows").at(0);
    EXPECT_EQ(row.at("ratio"), ratio) << sides;
    EXPECT_EQ(row.at("verdict"), ratio > 1 ? "slower" : "faster") << sides;
    EXPECT_LT(row.at("ratio_low"), ratio);
    EXPECT_LT(row.at("p_value"), 0.001);
  }
  const Json lopsided = json("compare 1 winners.json");
  EXPECT_THAT(lopsided.at("rows").at(0).at("caveats"), ElementsAre("same-trial"));
  EXPECT_THAT(lopsided.at("only_in_b"), SizeIs(2));
}

TEST_F(CompareCommand, PrintsBothTimesAndChangesNothing) {
  const std::string before = content_of(database());
  EXPECT_THAT(succeed("compare 1 4").out, AllOf(ContainsRegex("pageable +100 µs +50.0 µs +0.500 .* faster"),
                                                HasSubstr("did not finish")));
  EXPECT_TRUE(content_of(database()) == before);
}

TEST_F(CompareCommand, ComparesProfilesWithTheirSplits) {
  const Json result = json("compare 5 6");
  EXPECT_EQ(result.at("a").at("split").at("upload_us"), 38.5);
  EXPECT_EQ(result.at("rows").at(0).at("b").at("samples"), 2);
  EXPECT_EQ(result.at("only_in_a").at(0).at("name"), "on fault");
  EXPECT_THAT(succeed("compare 5 6").out, AllOf(HasSubstr("blur"), HasSubstr("not measured"),
                                                HasSubstr("partial"), Not(HasSubstr("\x1b"))));
}

TEST_F(CompareCommand, EndsOnTheRatioOfTheSteadyStates) {
  {
    Store store = Store::open_for_writing(database());
    for (const double total_us : {40'000.0, 1000.0})
      store.save_profile({}, example_profile(), {.total_us = total_us});
  }
  EXPECT_THAT(succeed("compare 7 8").out, testing::EndsWith("B/A is 0.025, so B is 40x faster.\n"));
  EXPECT_EQ(json("compare 8 7").at("steady").at("verdict"), "slower");
  EXPECT_THAT(succeed("compare 1 results.db").out, HasSubstr("of 1; 0 only in A and 2 only in B."));
}

TEST_F(CompareCommand, SaysWhenTheRunsHadOtherData) {
  {
    Store store = Store::open_for_writing(database());
    double time_us = 10;
    for (const std::string flags : {"", "--seed 1", "--seed=2", "--input 'a b.pgm'", "--input 'a c.pgm'"}) {
      const RunId run = store.begin_run({"smooth", "gtune sweep smooth " + flags, {}, example_gpu()});
      store.add_trial(run, example_gpu(), example_trial("pageable", ++time_us));
    }
  }
  EXPECT_THAT(succeed("compare 7 8").out, Not(HasSubstr("data-differs")));
  for (const std::string sides : {"7 9", "7 10", "10 11"})
    EXPECT_THAT(json("compare " + sides).at("rows").at(0).at("caveats"), testing::Contains("data-differs"));
  EXPECT_THAT(succeed("compare 7 10").out, HasSubstr("It had --input a b.pgm and --seed 1."));
}

TEST_F(CompareCommand, NamesWhatItCannotCompare) {
  expect_exit(2, "compare 1 40", "there is no run 40");
  expect_exit(2, "compare 1 5", "run 5 is a profile");
  expect_exit(2, "compare a100 t4", "its devices are NVIDIA H100");
  expect_exit(2, "compare gpu t4", "fits several devices");
  expect_exit(2, "compare 1 gone.json", "does not exist");
  expect_exit(2, "compare 1 2 --family conv", "no winners for conv");
}

class CheckCommand : public Refusing {
 protected:
  static constexpr const char* kCheck = "check add --against edited.json";

  CheckCommand() {
    succeed("sweep add --size 64x64 --precision f32 --batch 1 --set threads=1");
    succeed("export add -o winners.json");
    std::filesystem::remove(database());
  }

  void edit(const std::string& pointer, const Json& value) const {
    write_edited_winners(*this, "edited.json",
                         [&](Json& winner) { winner[Json::json_pointer{pointer}] = value; });
  }
};

TEST_F(CheckCommand, MeasuresAfreshWithNoGpuAndNoDatabase) {
  edit("/result/timing/median_us", 1e6);
  const Json result = json(kCheck);
  EXPECT_EQ(result.at("verdict"), "ok");
  EXPECT_LT(result.at("winners").at(0).at("time_us"), 1e6);
  EXPECT_GT(result.at("winners").at(0).at("time_us"), 0);
  EXPECT_THAT(succeed(kCheck).out, HasSubstr("No regression found at a threshold of 5% (ok: 1)"));
  EXPECT_FALSE(std::filesystem::exists(database()));
}

TEST_F(CheckCommand, IsTightOnlyOnTheMachineThatMeasured) {
  for (const bool here : {true, false}) {
    write_edited_winners(*this, "edited.json", [&](Json& winner) {
      winner["result"]["timing"]["median_us"] = 1e6;
      if (!here) winner["device"].erase("machine");
    });
    EXPECT_NEAR(json(kCheck).at("winners").at(0).at("threshold").get<double>(), here ? 0.25 : 0.75, 1e-9);
    EXPECT_THAT(succeed(kCheck).out, HasSubstr(here ? "+25.0%" : "+75.0%"));
  }
}

TEST_F(CheckCommand, FailsWhenNothingWasJudged) {
  edit("/device/host", "another host");
  const Transcript text = run(kCheck);
  EXPECT_EQ(text.status, 1) << text;
  EXPECT_THAT(text.out, testing::EndsWith("No winner could be judged (not comparable: 1).\n"));
  const Transcript as_json = run(std::string{kCheck} + " --json");
  EXPECT_EQ(as_json.status, 1) << as_json;
  EXPECT_EQ(Json::parse(as_json.out).at("verdict"), "not comparable");
}

TEST_F(CheckCommand, FailsOnAWinnerThatCannotRun) {
  for (const auto& [pointer, value] : {std::pair<const char*, Json>{"/config/variant", "gone"},
                                       {"/config/memory", "device"},
                                       {"/config/threads", -1},
                                       {"/workload/width", std::int64_t{1} << 60}}) {
    edit(pointer, value);
    expect_exit(4, kCheck, "cannot run");
  }
}

TEST_F(CheckCommand, NeverPassesAFileThatItCannotCheck) {
  edit("/device/kind", "gpu");
  expect_exit(3, kCheck, "gtune: ");
  expect_exit(3, std::string{kCheck} + " --cpu", "has no add winners for");
  edit("/device/name", "another CPU");
  expect_exit(3, kCheck, "only for another CPU");
  expect_exit(3, "check add --against winners.json --gpu 0", "gtune: ");
  expect_exit(2, "check smooth --against winners.json", "no winners for smooth");
  expect_exit(2, "check add --against gone.json", "does not exist");
  expect_exit(2, "check add --against winners.json --fail-over 5", "write 5%");
}

}  // namespace
}  // namespace gtune
