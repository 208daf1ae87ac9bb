// schema_1.sqlite was written by gtune at schema 1. Runs 1 and 2 are sweeps recorded on an H100, cut down to
// five trials; run 3 is a sweep of a CPU, and run 4 one that was interrupted.
#include <thread>

#include "tests/db/examples.hpp"
#include "tests/db/scratch.hpp"
#include "tests/db/sql.hpp"

namespace gtune {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;
using testing::IsEmpty;
using testing::Not;
using testing::SizeIs;

class Schema1 : public testing::Test {
 protected:
  /// All that the store tells of the file.
  static std::string read_whole(const Store& store) {
    std::string text;
    for (const Winner& winner : store.winners()) text += describe(winner);
    for (const StoredRun& run : store.runs()) {
      EXPECT_EQ(run.kind, RunKind::kSweep);
      EXPECT_FALSE(store.profile(run.id));
      for (const RunTrial& used : store.run_trials(run.id)) {
        text += describe({used.device, used.trial}) + describe(store.trace(used.trial.id).value_or(Trace{}));
        EXPECT_FALSE(store.counters(used.trial.id));
        EXPECT_FALSE(store.energy(used.trial.id));
      }
    }
    return text;
  }

  ScratchFolder folder;
  std::string released = content_of(GTUNE_SCHEMA_1);
  fs::path file = folder.write("results.db", released);
};

TEST_F(Schema1, MigrationKeepsEveryRowAndColumnOfEveryTableAndView) {
  const fs::path before = folder.write("before.db", released);
  Store::open_for_writing(file);
  EXPECT_THAT(sql_rows(before, "PRAGMA user_version"), ElementsAre("1"));
  EXPECT_THAT(sql_rows(file, "PRAGMA user_version"), ElementsAre("6"));
  const auto names = sql_rows(before, "SELECT name FROM sqlite_schema WHERE type IN ('table', 'view')");
  EXPECT_THAT(names, SizeIs(19));
  for (const std::string& name : names) {
    const std::string sql =
        "SELECT " +
        sql_rows(before, "SELECT group_concat(name) FROM pragma_table_info('" + name + "')").at(0) +
        " FROM " + name;
    EXPECT_THAT(sql_rows(file, sql), Not(IsEmpty())) << sql;
    EXPECT_EQ(sql_rows(file, sql), sql_rows(before, sql)) << sql;
    if (name.starts_with("v_")) {
      // A query that reads by position relies on this.
      const std::string columns = "SELECT cid, name FROM pragma_table_info('" + name + "')";
      EXPECT_EQ(sql_rows(file, columns + " WHERE name NOT IN ('depth', 'axes')"), sql_rows(before, columns))
          << name;
    }
  }
}

TEST_F(Schema1, ReadingChangesNothingAndShowsWhatMigratingDoes) {
  const std::string unmigrated = read_whole(Store::open_for_reading(file));
  EXPECT_THAT(unmigrated, testing::HasSubstr("NVIDIA H100"));
  EXPECT_TRUE(content_of(file) == released);
  EXPECT_EQ(folder.entries(), 1);
  EXPECT_EQ(read_whole(Store::open_for_writing(file)), unmigrated);
}

TEST_F(Schema1, OpensWhereNothingMayBeWritten) {
  const std::string writable = read_whole(Store::open_for_reading(file));
  for (const auto permissions : {fs::perms{0444}, fs::perms{0666}}) {
    fs::permissions(file, permissions);
    const RestrictedFolder read_only{folder, fs::perms{0555}};
    EXPECT_EQ(read_whole(Store::open_for_reading(file)), writable);
  }
}

TEST_F(Schema1, ProfilesCarryOnItsRunNumbersAndAnOpenReaderSeesThem) {
  const Store reader = Store::open_for_reading(file);
  EXPECT_FALSE(reader.runs().at(3).finished);
  EXPECT_FALSE(reader.profile(RunId{5}));
  EXPECT_EQ(Store::open_for_writing(file).save_profile(example_run(), example_profile(), example_split()),
            RunId{5});
  EXPECT_EQ(reader.runs().back().kind, RunKind::kProfile);
  EXPECT_EQ(describe(reader.profile(RunId{5}).value()), describe(example_profile()));
}

TEST_F(Schema1, WritersThatStartTogetherMigrateOnce) {
  std::vector<std::jthread> writers;
  for (int i = 0; i < 4; ++i)
    writers.emplace_back([&] { Store::open_for_writing(file).begin_run(example_run()); });
  writers.clear();
  EXPECT_THAT(Store::open_for_reading(file).runs(), SizeIs(8));
}

// Written by gtune 0.4: a sweep and a profile recorded on an H100, cut down, and a spec's sweep on the
// emulated GPU.
TEST(Schema3, KeepsEveryRowAndOpensWhole) {
  const ScratchFolder folder;
  const fs::path before = folder.write("before.db", content_of(GTUNE_SCHEMA_3));
  const fs::path file = folder.write("results.db", content_of(GTUNE_SCHEMA_3));
  const Store store = Store::open_for_writing(file);
  for (const std::string& view : sql_rows(before, "SELECT name FROM sqlite_schema WHERE type = 'view'")) {
    const std::string columns =
        sql_rows(before, "SELECT group_concat(name) FROM pragma_table_info('" + view + "')").at(0);
    const std::string sql = "SELECT " + columns + " FROM " + view;
    EXPECT_THAT(sql_rows(file, sql), Not(IsEmpty())) << view;
    EXPECT_EQ(sql_rows(file, sql), sql_rows(before, sql)) << view;
  }
  for (const StoredRun& run : store.runs())
    EXPECT_TRUE(run.kind == RunKind::kProfile ? store.profile(run.id).has_value()
                                              : !store.run_trials(run.id).empty());
  EXPECT_THAT(store.winners("transpose"), Not(IsEmpty()));
  EXPECT_TRUE(store.user_files().contains("transpose"));
  EXPECT_THAT(sql_rows(file, "PRAGMA foreign_key_check"), IsEmpty());
  EXPECT_THAT(
      sql_rows(file,
               "SELECT DISTINCT depth, axes = json_object('width', width, 'height', height) FROM v_trials"),
      testing::ElementsAre("1|1"));
}

}  // namespace
}  // namespace gtune
