#include <random>
#include <thread>

#include "common/child.hpp"
#include "db/records/device.hpp"
#include "tests/tuner/sweep/fake_devices.hpp"
#include "tuner/check/check.hpp"

namespace gtune {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::SizeIs;
using enum CheckVerdict;

/// Commits the toy's kernel b2 at 100 us, on the GPU's memory.
class Check : public testing::Test {
 protected:
  Check() {
    script.gpu.host = committed.device.host = "this host";
    script.measure = [this](const Visit& /*visit*/) { return in_round(workers); };
  }

  /// Gives the verdict, and leaves the rest in `reason`, `threshold` and `workers`.
  CheckVerdict check() {
    workers = 0;
    int pauses = 0;
    const auto make_device = [this] {
      ++workers;
      before_round(workers);
      return make_fake_device(script, script.gpu);
    };
    const CheckDevices devices{script.compiler, script.gpu, make_device, [this] { return core_share; },
                               [&] { ++pauses; }};
    Progress quiet;
    const CheckedWinner checked = check_winners(toy, {committed}, options, devices, quiet).at(0);
    EXPECT_THAT(checked.rounds, SizeIs(workers));
    EXPECT_EQ(pauses, std::max(workers - 1, 0));
    reason = checked.judgement.value().reason;
    threshold = checked.judgement.value().threshold.value_or(-1);
    return checked.judgement.value().verdict;
  }

  CheckVerdict check_at(const Measurement& always) {
    in_round = [always](int /*round*/) { return always; };
    return check();
  }

  void use_pinned_memory() { committed.trial.config["memory"] = "pinned"; }

  void use_the_cpu() {
    script.gpu = committed.device = example::cpu();
    committed.trial.config = {{"variant", "cpu"}, {"memory", "pageable"}};
  }

  ToyFamily toy;
  Script script;
  CheckOptions options;
  Winner committed{example::h100(),
                   {.workload = {"toy", {100, 100}},
                    .config = {{"variant", "b"}, {"tile", 2}, {"memory", "device"}, {"chunk", 1}},
                    .result = takes(100)}};
  std::function<Measurement(int)> in_round;
  std::function<void(int)> before_round = [](int /*round*/) {};
  double core_share = 1;
  int workers = 0;
  std::string reason;
  double threshold = 0;
};

TEST_F(Check, AnUnchangedOrFasterWinnerPassesInOneRound) {
  for (const double time_us : {50.0, 100.0, 104.9}) {
    EXPECT_EQ(check_at(takes(time_us)), kOk) << time_us;
    EXPECT_EQ(workers, 1);
  }
}

TEST_F(Check, ASteadySlowdownFailsAfterSeveralFreshWorkers) {
  EXPECT_EQ(check_at(takes(107)), kRegression);
  EXPECT_EQ(reason, "7.0% slower in the best of 6 rounds");
  EXPECT_EQ(script.limit_measurements, 6);
  options.fail_over = 0.1;
  EXPECT_EQ(check(), kOk);
}

TEST_F(Check, OneGoodRoundClearsIt) {
  in_round = [](int round) { return takes(round == 6 ? 101 : 150); };
  EXPECT_EQ(check(), kOk);
}

TEST_F(Check, RoundsThatDisagreeOrAreUncertainDoNotFail) {
  in_round = [](int round) { return takes(100 + 10 * round); };
  EXPECT_EQ(check(), kInconclusive);
  EXPECT_THAT(reason, HasSubstr("rounds disagree"));
  EXPECT_EQ(check_at(takes(110, 8)), kInconclusive);
}

TEST_F(Check, AShortCallMayMoveByAFractionOfAMicrosecond) {
  committed.trial.result = takes(2);
  EXPECT_EQ(check_at(takes(2.25)), kInconclusive);
  EXPECT_EQ(check_at(takes(3)), kRegression);
}

TEST_F(Check, AThrottledOrSlowerGpuIsInconclusive) {
  committed.trial.result.conditions = {1980, 2619, ""};
  Measurement slow = takes(130);
  for (const auto& [conditions, cause] : {std::pair{Conditions{1980, 2619, "thermal"}, "throttled (thermal)"},
                                          std::pair{Conditions{1500, 2619, ""}, "1500 MHz"},
                                          std::pair{Conditions{1980, 1593, ""}, "1593 MHz"}}) {
    slow.conditions = conditions;
    EXPECT_EQ(check_at(slow), kInconclusive);
    EXPECT_THAT(reason, HasSubstr(cause));
  }
  slow.conditions = committed.trial.result.conditions = {1980, 2619, "power-cap"};
  EXPECT_EQ(check_at(slow), kRegression);
}

TEST_F(Check, ADisturbedGpuFailsByMoreThanItsClocksExplain) {
  committed.trial.result.conditions = {1980, 2619, ""};
  for (const auto& [conditions, explained_us] :
       {std::pair{Conditions{1980, 2619, "power-cap"}, 115.5}, std::pair{Conditions{1900, 2619, ""}, 109.4},
        std::pair{Conditions{990, 2619, "thermal"}, 420.0}}) {
    for (const double time_us : {explained_us - 1, explained_us + 1, 1000.0}) {
      Measurement slow = takes(time_us);
      slow.conditions = conditions;
      EXPECT_EQ(check_at(slow), time_us < explained_us ? kInconclusive : kRegression) << time_us;
      EXPECT_NEAR(threshold, explained_us / 100 - 1, 0.001);
    }
  }
}

TEST_F(Check, ABusyGpuIsInconclusive) {
  script.peaks["launch_and_wait_us"] = 2300;
  EXPECT_EQ(check_at(takes(200)), kInconclusive);
  EXPECT_THAT(reason, HasSubstr("the GPU was busy"));
  EXPECT_EQ(check_at(takes(10000)), kRegression);

  script.peaks["launch_and_wait_us"] = 9;
  before_round = [this](int round) { script.peaks["memory_gbps"] = round == 2 ? 3000 : 2000; };
  EXPECT_EQ(check_at(takes(150)), kInconclusive);
  EXPECT_THAT(reason, HasSubstr("own speed changed"));
  EXPECT_EQ(check_at(takes(200)), kRegression);
}

TEST_F(Check, AnotherHostMattersOnlyHostToHostAndNeverForAWrongResult) {
  committed.device.host = "another host";
  EXPECT_EQ(check_at(takes(300)), kRegression);
  use_pinned_memory();
  EXPECT_EQ(check(), kNotComparable);
  EXPECT_THAT(reason, HasSubstr("another host"));
  EXPECT_EQ(check_at({Status::kWrongResult, "pixel 3 differs"}), kRegression);
}

TEST_F(Check, HostToHostTimesMayDifferAsMachinesDoUnlessTheGpuIsTheSame) {
  use_pinned_memory();
  EXPECT_EQ(check_at(takes(200)), kRegression);
  EXPECT_EQ(check_at(takes(174)), kInconclusive);
  EXPECT_THAT(reason, HasSubstr("70% between machines"));
  EXPECT_NEAR(threshold, 0.75, 1e-9);
  script.gpu.uuid = "GPU-1";
  committed.device.uuid = machine_tag("GPU-2");
  EXPECT_EQ(check(), kInconclusive);
  committed.device.uuid = machine_tag("GPU-1");
  EXPECT_EQ(check_at(takes(120)), kRegression);
  EXPECT_NEAR(threshold, 0.15, 1e-9);
  EXPECT_EQ(workers, 24) << "a neighbour's burst must have time to end";
}

TEST_F(Check, ALoadedCpuFailsOnlyByMoreThanTheLoadCanExplain) {
  use_the_cpu();
  EXPECT_EQ(check_at(takes(200)), kRegression);
  core_share = 0.5;
  EXPECT_EQ(check(), kInconclusive) << "its two threads may have shared a core";
  EXPECT_THAT(reason, HasSubstr("other programs were using the CPU"));
  EXPECT_EQ(check_at(takes(3000)), kInconclusive) << "each call may have waited for a time slice";
  EXPECT_EQ(check_at({.timing = summarise({900, 900, 900, 900, 110, 900, 900, 900, 900})}), kInconclusive);
  EXPECT_EQ(check_at(takes(900)), kRegression);
  EXPECT_EQ(workers, 24);

  committed.trial.config["threads"] = 1;
  const std::vector<CheckRound> rounds(24, {.result = takes(200), .core_share = core_share});
  EXPECT_EQ(judge_rounds(committed, script.gpu, rounds, options.fail_over).value().verdict, kRegression);
}

TEST_F(Check, ALoadedCpuFailsALongCallAndATimeHostToHostToo) {
  use_pinned_memory();
  core_share = 0.5;
  EXPECT_EQ(check_at(takes(170)), kInconclusive);
  EXPECT_EQ(check_at(takes(900)), kRegression);
  committed.trial.result = takes(100'000);
  EXPECT_EQ(check_at(takes(360'000)), kInconclusive);
  EXPECT_EQ(check_at(takes(560'000)), kRegression);
  EXPECT_NEAR(threshold, 2.7, 1e-9);
}

TEST_F(Check, AWinnerThatNoLongerWorksIsARegressionAtOnce) {
  for (const Status status : {Status::kWrongResult, Status::kCrashed, Status::kInvalid}) {
    EXPECT_EQ(check_at({status, "why"}), kRegression);
    EXPECT_EQ(reason, std::string{name(status)} + ": why");
    EXPECT_EQ(workers, 1);
  }
  committed.trial.config["tile"] = 3;
  script.compiler.failures["b<3>"] = {Status::kCompileError, "expected a ';'"};
  EXPECT_EQ(check_at(takes(100)), kRegression);
  EXPECT_THAT(reason, HasSubstr("expected a ';'"));
}

TEST_F(Check, AFailureThatTheMachineMayHaveCausedIsTriedAgain) {
  EXPECT_EQ(check_at({.status = Status::kInvalid, .cause = FailureCause::kOutOfMemory}), kInconclusive);
  in_round = [](int round) { return round == 1 ? Measurement{Status::kTimeout} : takes(100); };
  EXPECT_EQ(check(), kOk);
  EXPECT_EQ(check_at({Status::kTimeout}), kRegression);
  core_share = 0.5;
  EXPECT_EQ(check(), kInconclusive);
}

TEST_F(Check, AnEditedConfigurationFailsAndIsNeverCompiled) {
  const Config sound = committed.trial.config;
  for (const auto& [parameter, value] :
       Config{{"tile", "1>; evil<2"}, {"variant", "gone"}, {"chunk", 0}, {"new", 1}}) {
    committed.trial.config = sound;
    committed.trial.config[parameter] = value;
    EXPECT_EQ(check_at(takes(100)), kRegression) << parameter;
  }
  EXPECT_THAT(script.compiler.compiled, IsEmpty());
}

TEST_F(Check, TakesOnlyTheWinnersOfThisModel) {
  Winner older_driver = committed;
  older_driver.device.memory_bytes -= 200'000'000;
  Winner half_the_memory = committed;
  half_the_memory.device.memory_bytes /= 2;
  const Winner on_t4{example::t4(), committed.trial};
  EXPECT_THAT(winners_for(script.gpu, {on_t4, half_the_memory, {example::cpu()}}), IsEmpty());
  EXPECT_THAT(winners_for(script.gpu, {on_t4, older_driver}), SizeIs(1));
  EXPECT_THAT(winners_for(script.gpu, {older_driver, committed}),
              ElementsAre(testing::Field(&Winner::device, committed.device)));
}

/// Synthetic noise: each process is slower by up to `shift_us`, one in ten by half as much again, and each
/// sample scatters by 1%.
Measurement noisy(double time_us, double shift_us, std::mt19937& random) {
  std::uniform_real_distribution<double> unit;
  const double in_process_us = (time_us + shift_us * unit(random)) * (unit(random) < 0.1 ? 1.5 : 1);
  std::vector<double> samples_us(9);
  for (double& sample_us : samples_us) sample_us = in_process_us * (1 + 0.01 * unit(random));
  return {.timing = summarise(samples_us)};
}

TEST_F(Check, NoiseNeverFailsAndAFifteenPercentSlowdownDoes) {
  std::mt19937 random{4};
  const auto regressions = [&](double time_us, double shift_us, double slowdown, double committed_shift) {
    committed.trial.result = takes(time_us + committed_shift * shift_us);
    int count = 0;
    for (int i = 0; i < 200; ++i) {
      std::vector<CheckRound> rounds;
      std::optional<Judgement> judgement;
      while (!judgement) {
        rounds.push_back({noisy(time_us * slowdown, shift_us, random)});
        judgement = judge_rounds(committed, script.gpu, rounds, options.fail_over);
      }
      count += judgement->verdict == kRegression ? 1 : 0;
    }
    return count;
  };
  for (const auto& [time_us, shift_us] :
       {std::pair{2.0, 0.25}, {5.0, 0.5}, {9.0, 0.7}, {50.0, 1.0}, {500.0, 10.0}}) {
    EXPECT_EQ(regressions(time_us, shift_us, 1, 0), 0) << "against the luckiest " << time_us;
    if (time_us >= 9) {
      EXPECT_GE(regressions(time_us, shift_us, 1.15, 0.5), 198) << time_us;
    }
  }
}

TEST(HostLoad, ShowsWhenEveryCoreIsContested) {
  std::vector<std::jthread> rivals;
  for (int i = 0; i < 3 * usable_cores(); ++i) {
    rivals.emplace_back([](const std::stop_token& stop) {
      while (!stop.stop_requested()) {
      }
    });
  }
  EXPECT_LT(probe_core_share(), 0.9);
}

}  // namespace
}  // namespace gtune
