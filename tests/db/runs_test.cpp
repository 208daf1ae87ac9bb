#include "tests/db/examples.hpp"
#include "tests/db/scratch.hpp"
#include "tests/db/sql.hpp"

namespace gtune {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::SizeIs;

class Runs : public testing::Test {
 protected:
  RunId save(const Profile& profile) { return store.save_profile(example_run(), profile, example_split()); }

  ScratchFolder folder;
  std::filesystem::path file = folder / "results.db";
  Store store = Store::open_for_writing(file);
};

TEST_F(Runs, SweepsAndProfilesShareOneSeriesOfNumbers) {
  const RunId sweep = store.begin_run(example_run("first"));
  const RunId profile = save(example_profile());
  add_winner(store, example_trial());
  std::vector<std::tuple<RunId, RunKind, bool>> listed;
  for (const StoredRun& run : store.runs()) listed.emplace_back(run.id, run.kind, run.finished);
  EXPECT_THAT(listed, ElementsAre(std::tuple{RunId{1}, RunKind::kSweep, false},
                                  std::tuple{RunId{2}, RunKind::kProfile, true},
                                  std::tuple{RunId{3}, RunKind::kSweep, true}));
  const gtune::Run first = store.runs().front().run;
  EXPECT_EQ(std::tie(first.family, first.command, first.objective, first.device, first.started_at),
            std::tuple("smooth", "first", Objective::kLatency, example_gpu(), example_run().started_at));
  EXPECT_FALSE(store.profile(sweep));
  EXPECT_FALSE(store.steady_split(sweep));
  EXPECT_THAT(store.run_trials(profile), IsEmpty());
}

TEST_F(Runs, ARunHasTheTrialsThatItMeasuredOrReusedAlsoWhenInterrupted) {
  const TrialId reused = add_winner(store, example_trial());
  add_winner(store, example_trial("pinned"));
  const RunId run = store.begin_run(example_run());
  const DeviceInfo cpu{.name = "Xeon", .processors = 2};
  const TrialId measured = store.add_trial(run, cpu, example_trial());
  store.enter_winners(run, {{reused, "basis"}});
  auto trials = store.run_trials(run);
  ASSERT_THAT(trials, SizeIs(2));
  EXPECT_EQ(trials[0].trial.id, reused);
  EXPECT_THAT(trials[0].roles, ElementsAre(Role::kWinner));
  EXPECT_EQ(trials[1].device, cpu);
  EXPECT_THAT(trials[1].roles, IsEmpty());

  store.finish_run(run, {{reused, Role::kWinner}, {measured, Role::kBaseline}, {measured, Role::kCandidate}},
                   {});
  add_winner(store, example_trial());
  trials = store.run_trials(run);
  EXPECT_THAT(trials.at(0).roles, ElementsAre(Role::kWinner));
  EXPECT_THAT(trials.at(1).roles, ElementsAre(Role::kCandidate, Role::kBaseline));
}

TEST_F(Runs, FindsATrialByItsIdAndTheTrialsThatEachRunUsed) {
  Trial trial = example_trial();
  trial.id = add_winner(store, trial);
  const TrialId other = add_winner(store, example_trial("pinned"));
  EXPECT_EQ(describe(store.trial(trial.id).value()), describe({example_gpu(), trial}));
  EXPECT_FALSE(store.trial(TrialId{99}));

  const RunId reusing = store.begin_run(store.runs().back().run);
  store.finish_run(
      reusing, {{trial.id, Role::kCandidate}, {trial.id, Role::kBaseline}, {other, Role::kCandidate}}, {});
  const auto by_run = store.trials_by_run(trial.workload.family);
  EXPECT_THAT(by_run.begin()->second, ElementsAre(trial.id));
  EXPECT_THAT(by_run.at(reusing), ElementsAre(trial.id, other));
  EXPECT_THAT(store.trials_by_run("another"), IsEmpty());
}

TEST_F(Runs, TheIndexGrowsWithTheTrialsAndKeepsTheirConfigurationsAndMoments) {
  Trial trial = example_trial();
  trial.config["a,\"b\":"] = "1,\"c\":2},{";
  add_winner(store, trial);
  TrialIndex index{trial.workload.family};
  store.update(index);
  add_winner(store, example_trial("pinned"));
  store.update(index);

  ASSERT_EQ(index.trials.size(), 2);
  EXPECT_EQ(index.config_of(index.trials[0]), trial.config);
  EXPECT_EQ(index.config_of(index.trials[1]), example_trial("pinned").config);
  EXPECT_EQ(index.choices.size(), trial.config.size() + 1);
  EXPECT_GT(index.trials[1].elapsed_s, 0);
}

TEST_F(Runs, ATrialsCountersAndEnergyAreReplacedAndKeptApartFromAProfiles) {
  const RunId profile = save(example_profile());
  const TrialId trial = add_winner(store, example_trial());
  EXPECT_FALSE(store.counters(trial));
  EXPECT_FALSE(store.energy(trial));
  for (const CounterReport& report : {example_counters(), CounterReport{.unavailable = "not allowed"}}) {
    store.save_counters(trial, report);
    EXPECT_EQ(describe(store.counters(trial).value()), describe(report));
  }
  EXPECT_EQ(describe(store.profile(profile).value()), describe(example_profile()));
  store.save_energy(trial, 1);
  store.save_energy(trial, 0.1 + 0.2);
  EXPECT_EQ(store.energy(trial), 0.1 + 0.2);
}

TEST_F(Runs, AProfileRoundTripsWithNoEventsOrWithSeveralBlobsOfThem) {
  Profile large = example_profile();
  for (std::int64_t i = 0; i < 140'000; ++i) large.trace.events.push_back({100 + i, 200 + i, i});
  for (const Profile& profile : {Profile{}, example_profile(), large}) {
    const RunId run = store.save_profile({}, profile, example_split());
    const Profile read = store.profile(run).value();
    EXPECT_EQ(describe(read), describe(profile));
    EXPECT_TRUE(read.trace.events == profile.trace.events);
    EXPECT_EQ(describe(store.steady_split(run).value()), describe(example_split()));
  }
}

TEST_F(Runs, AProfileWithAStrayIndexIsNotStored) {
  Profile profile = example_profile();
  profile.trace.events.back().label = 99;
  EXPECT_THROW(save(profile), std::invalid_argument);
  EXPECT_THAT(store.runs(), IsEmpty());
}

TEST_F(Runs, ADamagedProfileIsRefused) {
  for (const std::string edit :
       {"DELETE FROM profile_labels WHERE position = 2", "DELETE FROM profile_labels WHERE position = 0",
        "DELETE FROM profile_lanes WHERE position = 2", "DELETE FROM profile_sites WHERE position = 1",
        "DELETE FROM profile_processes", "DELETE FROM profile_cards", "DELETE FROM profile_events",
        "DELETE FROM shapes", "UPDATE profile_lanes SET process = -1", "UPDATE profiles SET events = 1e15",
        "UPDATE profile_events SET events = zeroblob(length(events))",
        "UPDATE profile_events SET events = substr(events, 2)"}) {
    const RunId run = save(example_profile());
    sql_rows(file, edit);
    EXPECT_THAT(refusal_of([&] { return store.profile(run); }), HasSubstr("damaged")) << edit;
  }
}

}  // namespace
}  // namespace gtune
