#include "tuner/worker/worker_process.hpp"

#include <gmock/gmock.h>

#include <csignal>

#include "common/errors.hpp"
#include "profiler/capture/tracer.hpp"

namespace gtune {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::StartsWith;
using testing::ThrowsMessage;

constexpr const char* kSetUpOnce = "ok: toy 3x5 f32 batch=1 with 60 bytes";

Request request_for(const std::vector<std::string>& variants, double timeout_s = 60) {
  Request request{.timeout_s = timeout_s};
  for (const std::string& variant : variants) request.candidates.push_back({{{"variant", variant}}});
  return request;
}

class Worker : public testing::Test {
 protected:
  Worker() { worker.prepare({{"toy", {3, 5}}}, Bytes(60)); }

  std::vector<std::string> measure(const std::vector<std::string>& variants, double timeout_s = 60) {
    std::vector<std::string> results;
    for (const Measurement& result : worker.measure(request_for(variants, timeout_s)))
      results.push_back(std::string{name(result.status)} + ": " + result.reason);
    return results;
  }

  pid_t pid() { return std::stoi(worker.describe().uuid); }

  WorkerProcess worker{{sibling_program("gtune-fake-worker")}};
};

bool is_running(pid_t pid) { return kill(pid, 0) == 0; }

TEST_F(Worker, ServesManyTrialsFromOneProcessAndOneSetUp) {
  const pid_t first = pid();

  EXPECT_THAT(measure({"good"}), ElementsAre(kSetUpOnce));
  EXPECT_THAT(measure({"good", "good"}), ElementsAre(kSetUpOnce, kSetUpOnce));
  EXPECT_EQ(pid(), first);
}

TEST_F(Worker, ADeathCostsOneTrialAndTheNextProcessIsSetUpAgain) {
  EXPECT_THAT(measure({"die"}), ElementsAre(StartsWith("crashed: the worker died: signal 9")));
  EXPECT_THAT(measure({"exit"}), ElementsAre("crashed: the worker died: exit status 7"));
  EXPECT_THAT(measure({"good"}), ElementsAre(kSetUpOnce));
}

TEST_F(Worker, OnlyAKillFromOutsideIsWorthAnotherTry) {
  const auto cause_of_failure = [&](const std::string& variant) {
    return worker.measure(request_for({variant}, 60)).at(0).cause;
  };
  EXPECT_EQ(cause_of_failure("die"), FailureCause::kKilled);
  EXPECT_EQ(cause_of_failure("exit"), FailureCause::kOther);
  EXPECT_EQ(cause_of_failure("fault"), FailureCause::kOther);
  EXPECT_EQ(cause_of_failure("no_memory"), FailureCause::kOutOfMemory);
}

TEST_F(Worker, ARefusalKeepsItsMessage) {
  EXPECT_THAT(measure({"bad_input"}), ElementsAre("crashed: there is no such family"));
}

TEST_F(Worker, AFaultEndsThePoisonedProcess) {
  const pid_t poisoned = pid();

  EXPECT_THAT(measure({"fault"}), ElementsAre("crashed: an illegal address"));
  EXPECT_FALSE(is_running(poisoned));
  EXPECT_THAT(measure({"good"}), ElementsAre(kSetUpOnce));
}

TEST_F(Worker, AHangEndsAtTheDeadline) {
  const pid_t hung = pid();

  EXPECT_THAT(measure({"hang"}, 0.1), ElementsAre("timeout: it did not finish within 0.1 s"));
  EXPECT_FALSE(is_running(hung));
  EXPECT_THAT(measure({"good"}), ElementsAre(kSetUpOnce));
}

TEST_F(Worker, OnlyTheGuiltyOneOfAGroupIsBlamed) {
  EXPECT_THAT(measure({"good", "die", "good"}), ElementsAre(kSetUpOnce, StartsWith("crashed"), kSetUpOnce));
}

TEST_F(Worker, CtrlCIsLeftToTheParent) {
  kill(pid(), SIGINT);

  EXPECT_THAT(measure({"good"}), ElementsAre(kSetUpOnce));
}

TEST_F(Worker, TracingThatIsMissingOrCrashesCostsOnlyTheSplit) {
  EXPECT_THAT([&] { worker.trace(request_for({"no_cupti"})); },
              ThrowsMessage<TracingUnavailable>(HasSubstr("CUPTI was not found")));
  EXPECT_THAT([&] { worker.trace(request_for({"die"})); },
              ThrowsMessage<TracingUnavailable>(HasSubstr("the worker died")));
  EXPECT_EQ(worker.trace(request_for({"good"})).duration_us(), 12.5);
}

TEST_F(Worker, DyingWhileItCountsOrMetersLosesOnlyThatReading) {
  EXPECT_THAT([&] { worker.count(request_for({"die"})); },
              testing::ThrowsMessage<Failure>(HasSubstr("the worker died")));
  EXPECT_EQ(worker.count(request_for({"good"})).kernels.at(0).values.at("cycles"), 7);
  EXPECT_EQ(worker.energy_j(request_for({"die"})), std::nullopt);
  EXPECT_EQ(worker.energy_j(request_for({"good"})), 0.25);
}

TEST_F(Worker, CarriesBinaryDataLargerThanASocketsBuffer) {
  const Bytes input = random_elements(ElementType::kF32, 1U << 20U, 1);
  const std::string image{"\0\xff\x80", 3};

  EXPECT_EQ(worker.apply(input), Bytes(input.rbegin(), input.rend()));
  EXPECT_TRUE(worker.measure_peaks({{.image = image}}).contains(image));
}

TEST(WorkerWithoutAGpu, PassesOnTheCause) {
  WorkerProcess worker{{sibling_program("gtune-fake-worker"), {"no-GPU"}}};

  EXPECT_THAT([&] { worker.describe(); }, ThrowsMessage<NoDeviceError>(HasSubstr("there is no GPU")));
}

}  // namespace
}  // namespace gtune
