#include "db/store.hpp"

#include <cmath>
#include <limits>

#include "tests/db/examples.hpp"
#include "tests/db/scratch.hpp"

namespace gtune {
namespace {

using testing::ElementsAre;
using testing::ElementsAreArray;
using testing::IsEmpty;

class StoreTest : public testing::Test {
 protected:
  TrialId add(const Trial& trial) { return store.add_trial(run, example_gpu(), trial); }

  TrialId nominate(double median_us, const std::string& basis, bool partial) {
    const TrialId id = add(example_trial("device", median_us));
    store.finish_run(run, {}, {{id, basis, partial}});
    return id;
  }

  [[nodiscard]] std::vector<TrialId> winner_ids(const std::optional<std::string>& family = {}) const {
    std::vector<TrialId> ids;
    for (const Winner& winner : store.winners(family)) ids.push_back(winner.trial.id);
    return ids;
  }

  ScratchFolder folder;
  Store store = Store::open_for_writing(folder / "new/folder/results.db");
  RunId run = store.begin_run(example_run());
};

TEST_F(StoreTest, ATrialRoundTripsExactly) {
  Trial failed{.key = "failed", .result = {.status = Status::kCompileError, .reason = "line 1\nline 2"}};
  for (Trial trial : {example_trial(), failed}) {
    trial.id = add(trial);
    const Store reader = Store::open_for_reading(folder / "new/folder/results.db");
    EXPECT_EQ(describe(reader.find_trial(trial.key).value()), describe(trial));
    EXPECT_EQ(describe(reader.trials(trial.workload.family).at(0)), describe({example_gpu(), trial}));
  }
}

TEST_F(StoreTest, KeepsAnErrorThatIsNotFinite) {
  Trial trial = example_trial();
  trial.result.error = std::numeric_limits<double>::infinity();
  add(trial);
  EXPECT_EQ(store.find_trial(trial.key)->result.error, trial.result.error);
  trial.result.error = std::nan("");
  add(trial);
  EXPECT_TRUE(std::isnan(store.find_trial(trial.key)->result.error.value()));
}

TEST_F(StoreTest, HostileNamesStayText) {
  const std::string hostile = std::string{"'); DROP TABLE trials; -- \"%_?1\\ µ\n"} + '\0' + "end";
  DeviceInfo device = example_gpu();
  Trial trial = example_trial();
  device.name = trial.key = trial.workload.family = trial.compiler = trial.kernels[0].name = hostile;
  trial.config[hostile] = trial.workload.settings[hostile] = hostile;
  trial.id = add_winner(store, trial, device);
  EXPECT_EQ(describe(store.winners(hostile).at(0)), describe({device, trial}));
  EXPECT_THAT(store.winners("%"), IsEmpty());
}

TEST_F(StoreTest, KeepsAReasonThatIsNotUtf8) {
  add({.key = "k", .result = {.status = Status::kCrashed, .reason = "\xff\xc3"}});
  EXPECT_EQ(store.find_trial("k")->result.reason, "\xff\xc3");
}

TEST_F(StoreTest, FindsTheLatestTrialSinceARun) {
  const Trial trial = example_trial();
  add(trial);
  const TrialId latest = add(trial);
  EXPECT_EQ(store.find_trial(trial.key)->id, latest);
  EXPECT_EQ(store.find_trial(trial.key, run)->id, latest);
  EXPECT_FALSE(store.find_trial(trial.key, store.begin_run(example_run())));
  EXPECT_FALSE(store.find_trial("other"));
}

TEST_F(StoreTest, NeverReusesATrialWithoutAKey) {
  add({});
  EXPECT_FALSE(store.find_trial(""));
  EXPECT_EQ(store.trials("").at(0).trial.key, "");
}

TEST_F(StoreTest, AnAttemptReachesBackToTheLastFinishedRunOfItsCommand) {
  EXPECT_EQ(store.first_attempt(run), run);
  store.finish_run(store.begin_run(example_run("another command")), {}, {});
  store.begin_run(example_run());
  const RunId third = store.begin_run(example_run());
  EXPECT_EQ(store.first_attempt(third), run);

  store.finish_run(third, {}, {});
  const RunId fourth = store.begin_run(example_run());
  EXPECT_EQ(store.first_attempt(fourth), fourth);
  EXPECT_EQ(store.first_attempt(store.begin_run(example_run())), fourth);
}

TEST_F(StoreTest, PeaksBelongToAModelDriverAndHost) {
  DeviceInfo gpu = example_gpu();
  store.save_peaks(gpu, {{"old_us", 1}});
  store.save_peaks(gpu, {{"memory_gbps", 3000.5}, {"launch_us", 2}});
  gpu.uuid = "another GPU of the model";
  EXPECT_EQ(store.peaks(gpu), (Peaks{{"memory_gbps", 3000.5}, {"launch_us", 2}}));
  for (const auto member : {&DeviceInfo::name, &DeviceInfo::driver, &DeviceInfo::host}) {
    DeviceInfo other = gpu;
    other.*member = "other";
    EXPECT_FALSE(store.peaks(other));
  }
}

TEST_F(StoreTest, ANewTraceReplacesTheOld) {
  const TrialId id = add(example_trial());
  EXPECT_FALSE(store.trace(id));
  EXPECT_FALSE(store.split(id));
  store.save_trace(id, trace_of_call(1, {{}, {}, {}}), {});
  store.save_trace(id, example_trace(), example_split());
  EXPECT_EQ(describe(store.trace(id).value()), describe(example_trace()));
  EXPECT_EQ(describe(store.split(id).value()), describe(example_split()));
}

TEST_F(StoreTest, AFullSearchReplacesEvenAFasterWinner) {
  nominate(5, "same", false);
  const TrialId slower = nominate(6, "same", false);
  EXPECT_THAT(winner_ids(), ElementsAre(slower));
}

TEST_F(StoreTest, APartialSearchReplacesOnlyASlowerOrOutdatedWinner) {
  const TrialId first = nominate(5, "same", true);
  nominate(6, "same", true);
  nominate(5, "same", true);
  EXPECT_THAT(winner_ids(), ElementsAre(first));
  const TrialId faster = nominate(4, "same", true);
  EXPECT_THAT(winner_ids(), ElementsAre(faster));
  const TrialId newer = nominate(9, "changed", true);
  EXPECT_THAT(winner_ids(), ElementsAre(newer));
}

TEST_F(StoreTest, KeepsOneWinnerPerModelAndKindOfCallersMemory) {
  DeviceInfo twin = example_gpu();
  twin.uuid = twin.driver = "other";
  DeviceInfo larger = example_gpu();
  larger.memory_bytes *= 2;
  const TrialId of_larger = add_winner(store, example_trial("staged"), larger);
  const TrialId managed = add_winner(store, example_trial("managed"));
  add_winner(store, example_trial("pageable"));
  const TrialId staged = add_winner(store, example_trial("staged"), twin);
  EXPECT_THAT(winner_ids(), ElementsAre(staged, managed, of_larger));
}

TEST_F(StoreTest, OrdersWinnersByValueAndNotByText) {
  const std::vector<Workload> ordered{{"blur", {1920, 1080}, ElementType::kF64, 1, {}},
                                      {"smooth", {640, 480}, ElementType::kF64, 1, {{"rounds", 7}}},
                                      {"smooth", {640, 480}, ElementType::kU8, 4, {{"rounds", 10}}},
                                      {"smooth", {640, 480}, ElementType::kU8, 16, {{"rounds", 10}}},
                                      {"smooth", {640, 480}, ElementType::kF16, 1, {{"rounds", 10}}},
                                      {"smooth", {1920, 1080}, ElementType::kU8, 1, {{"rounds", 1}}}};
  std::vector<TrialId> ids(ordered.size());
  for (std::size_t i = ordered.size(); i-- > 0;) {
    Trial trial = example_trial();
    trial.workload = ordered[i];
    ids[i] = add_winner(store, trial);
  }
  EXPECT_THAT(winner_ids(), ElementsAreArray(ids));
  EXPECT_THAT(winner_ids("blur"), ElementsAre(ids[0]));
  EXPECT_EQ(store.trials("smooth").front().trial.id, ids.back());
}

TEST_F(StoreTest, AFailedNominationLeavesTheRunUnfinished) {
  Trial wrong = example_trial("pinned");
  wrong.result.status = Status::kWrongResult;
  EXPECT_THROW(store.finish_run(run, {}, {{add(example_trial())}, {add(wrong)}}), std::invalid_argument);
  EXPECT_THAT(store.winners(), IsEmpty());
  EXPECT_EQ(store.first_attempt(store.begin_run(example_run())), run);
}

}  // namespace
}  // namespace gtune
