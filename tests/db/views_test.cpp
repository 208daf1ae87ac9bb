#include "tests/db/examples.hpp"
#include "tests/db/scratch.hpp"
#include "tests/db/sql.hpp"

namespace gtune {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

class Views : public testing::Test {
 protected:
  Views() {
    Store store = Store::open_for_writing(folder / "results.db");
    store.save_peaks(example_gpu(), {{"memory_gbps", 3000}});
    add_winner(store, example_trial("device", 10));
    store.save_trace(add_winner(store, example_trial("staged", 100)), example_trace(), example_split());
    Trial failed = example_trial();
    failed.result = {.status = Status::kTimeout, .reason = "ran for 5 s"};
    store.add_trial(store.begin_run(example_run()), example_gpu(), failed);
    store.save_energy(TrialId{1}, 2);
    store.save_verification(TrialId{1}, {.checks = {{CheckKind::kMemcheck, ""}}});
    store.save_user_file("blur", folder / "blur.toml");
    store.save_counters(TrialId{2}, example_counters());
    store.save_profile(example_run("gtune profile"), example_profile(), example_split());
  }

  std::vector<std::string> rows(const std::string& sql) { return sql_rows(folder / "results.db", sql); }

  ScratchFolder folder;
  std::string page = content_of(GTUNE_DATABASE_PAGE);
};

TEST_F(Views, GiveTheStoredValues) {
  EXPECT_THAT(rows("SELECT variant, memory, time_us, frame_us FROM v_trials ORDER BY trial_id"),
              ElementsAre("fused|device|10.0|2.5", "fused|staged|100.0|25.0", "fused|device|NULL|NULL"));
  EXPECT_THAT(rows("SELECT caller_memory, device FROM v_winners WHERE memory = 'staged'"),
              ElementsAre("pageable|NVIDIA H100"));
  EXPECT_THAT(rows("SELECT memory, upload_us, overlapped_us FROM v_splits"), ElementsAre("staged|38.5|NULL"));
  EXPECT_THAT(rows("SELECT role, memory FROM v_run_trials WHERE used_by_run = 2"),
              ElementsAre("winner|staged"));
  EXPECT_THAT(rows("SELECT value + 1 FROM v_parameters WHERE trial_id = 1 AND name = 'block_x'"),
              ElementsAre("33"));
  EXPECT_THAT(rows("SELECT * FROM v_kernels WHERE trial_id = 1"),
              ElementsAre("1|smooth<float, 4>|40|8|4096", "1|copy|NULL|NULL|NULL"));
  EXPECT_THAT(rows("SELECT run_id, objective FROM v_runs WHERE finished_at IS NULL"),
              ElementsAre("3|latency"));
  EXPECT_THAT(rows("SELECT name, value FROM v_limits"), ElementsAre("memory_gbps|3000.0"));
}

TEST_F(Views, GiveProfilesCountersAndEnergy) {
  EXPECT_THAT(rows("SELECT family, objective, command FROM v_runs WHERE run_id = 4"),
              ElementsAre("NULL|NULL|gtune profile"));
  EXPECT_THAT(rows("SELECT run_id, events, upload_us, overlapped_us FROM v_profiles"),
              ElementsAre("4|4|38.5|NULL"));
  EXPECT_THAT(rows("SELECT * FROM v_profile_kernels"), ElementsAre("4|blur(float*)|2|4.0|2.0"));
  EXPECT_THAT(rows("SELECT activity FROM v_profile_totals WHERE bytes = 5e9"), ElementsAre("migration-up"));
  EXPECT_THAT(rows("SELECT trial_id, run_id, kernel FROM v_counters WHERE value = 1e9 ORDER BY run_id"),
              ElementsAre("2|NULL|blur(float*)", "NULL|4|blur(float*)"));
  EXPECT_THAT(rows("SELECT memory, frame_joules FROM v_energies"), ElementsAre("device|0.5"));
}

TEST_F(Views, EveryTableViewAndViewColumnIsDocumented) {
  for (const std::string& name : rows("SELECT name FROM sqlite_schema WHERE type IN ('table', 'view')")) {
    EXPECT_THAT(page, HasSubstr("| `" + name + "` |"));
    EXPECT_THAT(rows("SELECT * FROM " + name), Not(IsEmpty())) << name;
  }
  for (const std::string& column :
       rows("SELECT c.name FROM sqlite_schema s, pragma_table_info(s.name) c WHERE s.type = 'view'")) {
    EXPECT_THAT(page, HasSubstr("`" + column + "`"));
  }
}

TEST_F(Views, EveryDocumentedQueryFindsRows) {
  const std::string fence = "```sql\n";
  ASSERT_THAT(page, HasSubstr(fence));
  for (auto start = page.find(fence); start != std::string::npos; start = page.find(fence, start)) {
    start += fence.size();
    const std::string sql = page.substr(start, page.find("```", start) - start);
    EXPECT_THAT(rows(sql), Not(IsEmpty())) << sql;
  }
}

}  // namespace
}  // namespace gtune
