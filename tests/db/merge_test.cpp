#include <algorithm>

#include "tests/db/examples.hpp"
#include "tests/db/scratch.hpp"
#include "tests/db/sql.hpp"

namespace gtune {
namespace {

namespace fs = std::filesystem;

/// Every view, without the ids, which depend on the order of arrival.
std::vector<std::string> contents_of(const fs::path& file) {
  std::vector<std::string> rows;
  for (const std::string& view : sql_rows(file, "SELECT name FROM sqlite_schema WHERE type = 'view'")) {
    const std::string columns =
        sql_rows(file, "SELECT group_concat(name) FROM pragma_table_info('" + view +
                           "') WHERE name NOT IN ('trial_id', 'run_id', 'used_by_run')")
            .at(0);
    for (const std::string& row : sql_rows(file, "SELECT " + columns + " FROM " + view))
      rows.push_back(view + ": " + row);
  }
  for (const char* table : {"samples", "trace_events", "moments", "profile_events", "spec_files"})
    rows.push_back(table + sql_rows(file, std::string{"SELECT count(*) FROM "} + table).at(0));
  std::ranges::sort(rows);
  return rows;
}

class Merge : public testing::Test {
 protected:
  fs::path merged(const std::string& name, const std::vector<fs::path>& files) const {
    Store store = Store::open_for_writing(folder / name);
    for (const fs::path& file : files) store.merge(Store::open_for_reading(file));
    return folder / name;
  }

  ScratchFolder folder;
  fs::path first = folder.write("1.db", content_of(GTUNE_SCHEMA_1));
  fs::path third = folder.write("3.db", content_of(GTUNE_SCHEMA_3));
};

TEST_F(Merge, KeepsARunsOptionsWhateverItsCommandSays) {
  gtune::Run run = example_run("gtune sweep smooth --seed 2");
  run.options = {
      "1", "a b.png", "hwc", 7, Cache::kCold, "0.1%", "16ms", "2GiB", "gtune sweep smooth --shard finish"};
  Store::open_for_writing(folder / "new.db").begin_run(run);
  const fs::path all = merged("all.db", {folder / "new.db"});
  EXPECT_TRUE(Store::open_for_reading(all).runs().at(0).run.options == run.options);
  sql_rows(all, "UPDATE runs SET options = '[1'");
  EXPECT_THAT(refusal_of([&] { return Store::open_for_reading(all).runs(); }), testing::HasSubstr("options"));
}

TEST_F(Merge, RecoversAnOlderRunsOptionsFromItsCommand) {
  sql_rows(
      third,
      "UPDATE runs SET command = 'gtune sweep conv --input ''a b.png'' --seed=7 --cache cold --shard 1/2'");
  const RunOptions expected{
      .input = "a b.png",
      .seed = 7,
      .cache = Cache::kCold,
      .finishing_command = "gtune sweep conv --input 'a b.png' --seed=7 --cache cold --shard finish"};
  for (const fs::path& file : {third, merged("all.db", {third})})
    EXPECT_TRUE(Store::open_for_reading(file).runs().at(0).run.options == expected) << file;
}

TEST_F(Merge, IntoAnEmptyDatabaseKeepsEverything) {
  const fs::path all = merged("all.db", {third});
  Store::open_for_writing(third);
  EXPECT_EQ(contents_of(all), contents_of(third));
}

TEST_F(Merge, GivesTheSameInAnyOrderAndHoweverOften) {
  const fs::path once = merged("once.db", {first, third});
  EXPECT_GT(contents_of(once).size(), contents_of(third).size());
  EXPECT_EQ(contents_of(merged("often.db", {third, once, first, third})), contents_of(once));
}

TEST_F(Merge, TheFasterWinnerStandsUnlessTheOtherIsLaterAndOnAnotherBasis) {
  const fs::path later = folder.write("later.db", content_of(first));
  sql_rows(later, "UPDATE runs SET started_at = '2099-01-01T00:00:00Z'");
  sql_rows(later, "UPDATE trials SET median_us = 77777");
  for (const fs::path& file : {merged("c.db", {first, later}), merged("d.db", {later, first})})
    EXPECT_THAT(sql_rows(file, "SELECT DISTINCT time_us = 77777 FROM v_winners"), testing::ElementsAre("0"));
  sql_rows(later, "UPDATE winners SET basis = 'another driver'");
  for (const fs::path& file : {merged("a.db", {first, later}), merged("b.db", {later, first})})
    EXPECT_THAT(sql_rows(file, "SELECT DISTINCT time_us = 77777 FROM v_winners"), testing::ElementsAre("1"));
}

TEST_F(Merge, ASourceThatWasEditedIntoNonsenseAddsNothing) {
  sql_rows(first, "DELETE FROM runs WHERE id = 2");
  EXPECT_THAT(refusal_of([&] { return merged("all.db", {first}); }), testing::HasSubstr("1.db"));
  EXPECT_THAT(sql_rows(folder / "all.db", "SELECT count(*) FROM trials"), testing::ElementsAre("0"));
}

class MergeOfSpecs : public Merge {
 protected:
  /// A database with one winner of a spec that is called k.
  fs::path swept(const std::string& spec_file, const std::string& code, const std::string& headers,
                 int time_us) {
    fs::path file = folder / (std::to_string(time_us) + ".db");
    Store store = Store::open_for_writing(file);
    Trial trial = example_trial("device", time_us);
    trial.workload.family = trial.config["variant"].emplace<std::string>("k");
    trial.key = code + ".data.defaults:trial";
    trial.verification = {.headers = {{"k.h"}, headers}, .sizes = {{trial.config, trial.workload, true}}};
    store.save_user_file("k", spec_file);
    gtune::Run run = example_run("gtune sweep --db " + file.string());
    run.family = "k";
    const RunId run_id = store.begin_run(run);
    const TrialId id = store.add_trial(run_id, example_gpu(), trial);
    store.finish_run(run_id, {{id, Role::kWinner}}, {{id, "basis"}});
    return file;
  }

  static std::vector<std::string> winners_in(const fs::path& file) {
    const Store store = Store::open_for_reading(file);
    std::vector<std::string> found;
    for (const auto& [device, trial] : store.winners()) {
      const std::string& family = trial.workload.family;
      EXPECT_EQ(trial.verification.sizes.at(0).workload.family, family);
      found.push_back(family + " " + store.user_files().at(family).string() + " " +
                      std::to_string(static_cast<int>(median_of(trial))));
    }
    return found;
  }
};

TEST_F(MergeOfSpecs, OtherCodeOrOtherHeadersOfOneNameKeepTheirOwnWinners) {
  const fs::path own = swept("/a/k.toml", "one", "h", 30);
  const fs::path other_code = swept("/b/k.toml", "two", "h", 20);
  const fs::path other_headers = swept("/c/k.toml", "one", "edited", 10);
  const fs::path all = merged("all.db", {own, other_code, other_headers, other_code});
  EXPECT_THAT(winners_in(all),
              testing::UnorderedElementsAre("k /a/k.toml 30", "k-2 /b/k.toml 20", "k-3 /c/k.toml 10"));

  const fs::path back = merged("back.db", {other_code, all});
  EXPECT_THAT(winners_in(back),
              testing::UnorderedElementsAre("k /b/k.toml 20", "k-2 /a/k.toml 30", "k-3 /c/k.toml 10"));
  EXPECT_THAT(sql_rows(back, "SELECT count(*) FROM trials"), testing::ElementsAre("3"));
}

TEST_F(MergeOfSpecs, ACopyInAnotherFolderAndAnEditedFileAreOneSpec) {
  const fs::path own = swept("/a/k.toml", "one", "h", 30);
  EXPECT_THAT(winners_in(merged("copy.db", {own, swept("/b/k.toml", "one", "h", 20)})),
              testing::ElementsAre("k /a/k.toml 20"));
  EXPECT_THAT(winners_in(merged("edit.db", {own, swept("/a/k.toml", "two", "h", 10)})),
              testing::ElementsAre("k /a/k.toml 10"));
}

}  // namespace
}  // namespace gtune
