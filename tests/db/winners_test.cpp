// Which trials stay winners as others arrive.
#include "db/winners_file.hpp"
#include "tests/db/examples.hpp"
#include "tests/db/scratch.hpp"
#include "tests/db/sql.hpp"

namespace gtune {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using testing::SizeIs;

class StoredWinners : public testing::Test {
 protected:
  TrialId win(Cache cache, Objective objective, double median_us) {
    gtune::Run run = example_run();
    run.objective = objective;
    const RunId id = store.begin_run(run);
    Trial trial = example_trial("device", median_us);
    trial.cache = cache;
    const TrialId winner = store.add_trial(id, example_gpu(), trial);
    store.finish_run(id, {}, {{winner, "basis"}});
    return winner;
  }

  static void fail(Store& store, Trial trial, Status status, const DeviceInfo& device = example_gpu()) {
    trial.result.status = status;
    trial.measured_at = "2026-02-01T00:00:00Z";
    store.add_trial(store.begin_run(example_run()), device, trial);
  }

  [[nodiscard]] TrialId winner(WinnerKind kind = {}) const { return store.winners({}, kind).at(0).trial.id; }

  ScratchFolder folder;
  Store store = Store::open_for_writing(folder / "results.db");
};

TEST_F(StoredWinners, ColdAndEnergyWinnersStandBesideTheUsualOne) {
  const TrialId cold = win(Cache::kCold, Objective::kThroughput, 9);
  EXPECT_EQ(winner(), cold);
  const TrialId usual = win(Cache::kWarm, Objective::kThroughput, 5);
  const TrialId frugal = win(Cache::kWarm, Objective::kEnergy, 8);
  EXPECT_EQ(winner(), usual);
  EXPECT_EQ(winner({Cache::kCold}), cold);
  EXPECT_EQ(winner({Cache::kWarm, true}), frugal);
  EXPECT_THAT(sql_rows(folder / "results.db", "SELECT time_us = 5 FROM v_winners"), ElementsAre("1"));
  EXPECT_THAT(sql_rows(folder / "results.db", "SELECT trial_id FROM v_all_winners"), SizeIs(3));
}

TEST_F(StoredWinners, AModelKeepsItsIdentityWhenItsMemoryMovesALittle) {
  DeviceInfo moved = example_gpu();
  moved.memory_bytes -= 70 << 20;
  add_winner(store, example_trial());
  const TrialId later = add_winner(store, example_trial(), moved);
  EXPECT_THAT(store.winners(), SizeIs(1));
  EXPECT_EQ(winner(), later);
  EXPECT_EQ(model_key(moved), model_key(example_gpu()));
}

TEST_F(StoredWinners, AKernelThatFailsOnTheGpusMemoryLosesInEveryMemoryMode) {
  add_winner(store, example_trial("device"));
  add_winner(store, example_trial("pinned"));
  Trial other_kernel = example_trial();
  other_kernel.config["block_x"] = 64;
  DeviceInfo other_model = example_gpu();
  other_model.name = "other";
  fail(store, other_kernel, Status::kWrongResult);
  fail(store, example_trial(), Status::kCrashed, other_model);
  fail(store, example_trial(), Status::kTimeout);
  EXPECT_THAT(store.winners(), SizeIs(2));
  fail(store, example_trial(), Status::kWrongResult);
  EXPECT_THAT(store.winners(), IsEmpty());
}

TEST_F(StoredWinners, AMergeWithdrawsWhatTheOtherDatabaseRefutes) {
  add_winner(store, example_trial());
  Store other = Store::open_for_writing(folder / "other.db");
  fail(other, example_trial(), Status::kWrongResult);
  store.merge(other);
  EXPECT_THAT(store.winners(), IsEmpty());
}

TEST_F(StoredWinners, TheirChecksSurviveAMergeAndAWinnersFile) {
  Trial trial = example_trial();
  trial.verification = {{{"a.h", "inc/b.h"}, "hash"},
                        {{CheckKind::kMemcheck, "not installed"}, {CheckKind::kFurtherData, ""}},
                        {{{{"block_x", 32}}, trial.workload, true}}};
  add_winner(store, trial);
  Store other = Store::open_for_writing(folder / "other.db");
  other.merge(store);
  const auto file = folder.write("winners.json", winners_to_json(other.winners()));
  EXPECT_EQ(read_winners(file, {}).at(0).trial.verification, trial.verification);
}

}  // namespace
}  // namespace gtune
