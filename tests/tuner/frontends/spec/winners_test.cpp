// When a spec's stored winner stands, and when it is outdated, withdrawn or kept apart.
#include "tests/tuner/frontends/spec/spec_user.hpp"

namespace gtune {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

class SpecWinners : public SpecUser {
 protected:
  /// MODE=1 has won, and the default is 0.
  void tune_with_a_header() const {
    folder().write("gain.h", "#define GAIN 2\n");
    write_modes("out[i] = GAIN * in[i] + SLIP * MODE;", "[0, 1]",
                "options = ['-include gain.h', '-DSLIP=0']");
    sweep("--memory device --set MODE=1");
  }

  [[nodiscard]] bool exports_the_winner(const std::string& flags = "") const {
    const Transcript exported = run("export k.toml -o - " + flags);
    EXPECT_EQ(exported.status, 0) << exported;
    const bool has_it = exported.out.find("GTUNE_K_MODE 1") != std::string::npos;
    EXPECT_EQ(exported.err.find("the spec's defaults") == std::string::npos, has_it) << exported.err;
    return has_it;
  }

  [[nodiscard]] Rows winners(const std::string& columns = "config ->> 'MODE'") const {
    return query("SELECT " + columns + " FROM v_winners ORDER BY 1");
  }

  /// Each value takes that many times 500,000 cycles.
  void write_spinning(const std::string& modes) const {
    write_modes(
        "if (i == 0) for (const long long start = clock64(); clock64() - start < (MODE ? MODE : 60) * "
        "500000LL;) {}\n"
        "out[i] = in[i];",
        modes);
  }
};

TEST_F(SpecWinners, EveryEditThatCouldChangeAResultOrItsTimeOutdatesThem) {
  tune_with_a_header();
  json("export k -o winners.json");
  const std::vector<std::array<std::string, 3>> edits{
      {"gain.h", "2", "3"},
      {"k.cu", "i >= n", "i > n - 1"},
      {"k.toml", "block = 64", "block = 128"},
      {"k.toml", "width / 64", "width / 32"},
      {"k.toml", "-DSLIP=0", "-DSLIP=1"},
      {"k.toml", "[0, 1]", "[0, 2]"},
      {"k.toml", "[0, 1], default = 0", "[0, 1, 2], default = 2"},
      {"k.toml", "i32(width)", "i32(width - 1)"}};
  for (const auto& [file, from, to] : edits) {
    edit(file, from, to);
    EXPECT_FALSE(exports_the_winner()) << to;
    EXPECT_FALSE(exports_the_winner("--db winners.json")) << to;
    EXPECT_TRUE(exports_the_winner("--keep-outdated")) << to;
    edit(file, to, from);
    EXPECT_TRUE(exports_the_winner()) << from;
  }
}

TEST_F(SpecWinners, CommentsAndAddedValuesOutdateNothing) {
  tune_with_a_header();
  edit("gain.h", "#define", "/* the gain */\n#define");
  edit("k.cu", "return;", "return;  // past the end\n");
  edit("k.toml", "[0, 1]", "[2, 0, 1]");
  edit("k.toml", "block = 64", "block = 64  # two warps");
  EXPECT_TRUE(exports_the_winner());
  EXPECT_EQ(sweep("--memory device --set MODE=1")["measured"], 0);
}

TEST_F(SpecWinners, ANewHeaderThatHidesAnOldOneOutdatesThem) {
  std::filesystem::create_directory(folder() / "inc");
  folder().write("inc/gain.h", "const int gain = 2;\n");
  write_modes("#define GAIN \"gain.h\"\n#include GAIN\nout[i] = gain * in[i] + 0 * MODE;", "[0, 1]",
              "includes = ['inc']");
  sweep("--memory device --set MODE=1");
  EXPECT_TRUE(exports_the_winner());
  folder().write("gain.h", "const int gain = 3;\n");
  EXPECT_FALSE(exports_the_winner());
}

TEST_F(SpecWinners, AValueFromTheCommandLineNeedNotBeListed) {
  write_modes("out[i] = in[i] + 0 * MODE;", "[0]");
  sweep("--memory device --set MODE=1");
  EXPECT_TRUE(exports_the_winner());
}

TEST_F(SpecWinners, AWinnersFileKeepsItsOwnAgainstOutdatedColdAndPartialOnes) {
  write_spinning("[0, 2, 30]");
  sweep("--memory device --db outdated.db");
  edit("k.cu", "= in[i];", "= in[i] + 1;");
  sweep("--memory device --db cold.db --cache cold");
  sweep("--memory device --db partial.db --set MODE=30");
  sweep();
  json("export k -o winners.json");
  const std::string committed = content_of(folder() / "winners.json");
  for (const std::string file : {"outdated.db", "cold.db", "partial.db"}) {
    EXPECT_THAT(run("export k.toml -o winners.json --db " + file).err, HasSubstr("has a better one")) << file;
    EXPECT_EQ(content_of(folder() / "winners.json"), committed) << file;
  }
  EXPECT_EQ(json("export k.toml -o k.h --db winners.json --db outdated.db")["rows"], 1);
}

TEST_F(SpecWinners, ACopyOrAMoveOfAProjectCostsNoWinner) {
  write_modes("out[i] = in[i] + 0 * MODE;", "[0, 1, 2, 3]");
  const auto copy_to = [&](const std::string& project) {
    std::filesystem::create_directory(folder() / project);
    for (const char* file : {"k.cu", "k.toml"}) std::filesystem::copy(folder() / file, folder() / project);
  };
  const auto tune = [&](const std::string& project, int mode) {
    json("sweep --no-counters --memory device --set MODE=" + std::to_string(mode) + " " + project +
         "/k.toml");
  };
  const auto winner_of = [&](const std::string& project) {
    return json("best " + project + "/k.toml")["best"][0]["config"]["MODE"];
  };
  copy_to("a");
  copy_to("b");
  tune("a", 1);
  EXPECT_EQ(winner_of("b"), 1);
  tune("b", 2);
  std::filesystem::rename(folder() / "a", folder() / "moved");
  edit("k.cu", "in[i] +", "3 * in[i] +");
  copy_to("other");
  tune("other", 3);
  EXPECT_EQ(winner_of("moved"), 1);
  EXPECT_EQ(winner_of("b"), 2);
  EXPECT_EQ(winner_of("other"), 3);
}

TEST_F(SpecWinners, AHeaderThatAFlagIncludesIsCompiledAgainAfterAnEdit) {
  tune_with_a_header();
  folder().write("gain.h", "#error broken\n");
  EXPECT_THAT(refusal("sweep k.toml --memory device"), HasSubstr("broken"));
}

TEST_F(SpecWinners, ARefutedOneIsWithdrawnAndWinsAgainOnceTheEditIsUndone) {
  tune_with_a_header();
  json("export k -o winners.json");
  edit("gain.h", "GAIN 2", "GAIN (2 + MODE)");
  EXPECT_EQ(run("sweep k.toml --no-counters --memory device --set MODE=1").status, 1);
  EXPECT_THAT(winners(), IsEmpty());
  EXPECT_THAT(run("export k.toml --keep-outdated --db winners.json --db results.db -o -").out,
              Not(HasSubstr("GTUNE_K_MODE 1")));
  EXPECT_FALSE(exports_the_winner());
  edit("gain.h", "GAIN (2 + MODE)", "GAIN 2");
  EXPECT_TRUE(exports_the_winner("--db winners.json --db results.db"));
  sweep("--memory device --set MODE=1");
  EXPECT_THAT(winners(), ElementsAre("1"));
}

TEST_F(SpecWinners, OneThatFailsInALaterSweepOfTheSameCodeIsWithdrawn) {
  write(
      "__global__ void k(int* out, const int* in) { *out = MODE == 1 && *in == 7 ? 0 : 1 + *in; }",
      "kernel = 'k'\nsizes = [1]\ngrid = 1\nblock = 1\narguments = ['out', 'in']\nparameters.MODE = [0, 1]\n"
      "buffers = { out = { role = 'out', type = 'i32' }, in = { role = 'in', type = 'i32', range = [0, 12] } "
      "}");
  bool had_won = false;
  // Few seeds draw a 7, so the search starts just before one that does.
  for (int seed = 16; seed < 76 && (!had_won || failures().empty()); ++seed) {
    if (!had_won) std::filesystem::remove(database());
    had_won |= run("sweep k.toml --no-counters --memory device --set MODE=1 --seed " + std::to_string(seed))
                   .status == 0;
  }
  ASSERT_TRUE(had_won);
  EXPECT_THAT(failures(), Not(IsEmpty()));
  EXPECT_THAT(winners(), IsEmpty());
}

TEST_F(SpecWinners, APartialOrColdSweepDoesNotDisplaceABetterOne) {
  write_spinning("[0, 2, 30]");
  sweep();
  for (const char* flags : {"--set MODE=30", "--set MODE=30 --cache cold", "--set MODE=30 --seed 5"}) {
    sweep(std::string{"--memory device "} + flags);
    EXPECT_THAT(winners(), ElementsAre("2")) << flags;
  }
  EXPECT_EQ(json("best k --cache cold")["best"][0]["config"]["MODE"], 30);
  edit("k.cu", "out[i] = in[i];", "out[i] = in[i] + 1;");
  sweep("--memory device --set MODE=30");
  EXPECT_EQ(json("best k")["best"][0]["config"]["MODE"], 2);
  EXPECT_EQ(run("best k").err, "");
}

TEST_F(SpecWinners, TheBaselineIsTimedInTheWinnersRoundAndNeverBeatsItself) {
  write_spinning("[0, 2]");
  sweep("--memory device,pinned");
  EXPECT_THAT(query("SELECT DISTINCT stage FROM v_run_trials WHERE role = 'baseline' AND memory = 'device'"),
              ElementsAre("final"));
  sweep("--memory device --set MODE=0 --fresh");
  EXPECT_EQ(query("SELECT DISTINCT trial_id FROM v_run_trials WHERE used_by_run = 2 AND role IN ('baseline', "
                  "'winner')")
                .size(),
            1);
}

TEST_F(SpecWinners, SpecsOfOneNameKeepTheirOwn) {
  const std::vector<std::string> stems{"a/kernel", "b/kernel", "卷积", "滤波"};
  for (std::size_t i = 0; i < stems.size(); ++i) {
    const std::string number = std::to_string(i + 1);
    write_modes("out[i] = " + number + " * in[i] + 0 * MODE;", "'range(5)'");
    std::filesystem::create_directories((folder() / stems[i]).parent_path());
    std::filesystem::rename(folder() / "k.cu", folder() / (stems[i] + ".cu"));
    edit("k.toml", "k.cu", std::filesystem::path{stems[i] + ".cu"}.filename());
    std::filesystem::rename(folder() / "k.toml", folder() / (stems[i] + ".toml"));
    json("sweep --no-counters --memory device --set MODE=" + number + " " + stems[i] + ".toml");
    json("export -o winners.json " + stems[i] + ".toml");
  }
  std::set<std::string> guards;
  for (std::size_t i = 0; i < stems.size(); ++i) {
    for (const std::string flag : {"", " --db winners.json"})
      EXPECT_EQ(json("best " + stems[i] + ".toml" + flag)["best"][0]["config"]["MODE"], i + 1) << flag;
    const std::string header = run("export -o - " + stems[i] + ".toml").out;
    const std::size_t guard = header.find("#ifndef");
    guards.insert(header.substr(guard, header.find('\n', guard) - guard));
  }
  EXPECT_EQ(guards.size(), stems.size());
}

TEST_F(SpecWinners, SpecsOfOneNameKeepTheirOwnWhenDatabasesAreMerged) {
  const auto sweep = [&](const std::string& project, const std::string& factor, const std::string& flags) {
    write_modes("out[i] = " + factor + " * in[i] + 0 * MODE;", "'range(5)'");
    std::filesystem::create_directories(folder() / project);
    for (const char* file : {"k.cu", "k.toml"})
      std::filesystem::rename(folder() / file, folder() / project / file);
    json("sweep --no-counters --memory device --set MODE=" + factor + " " + project + "/k.toml" + flags);
  };
  const auto best_of = [&](const std::string& project) {
    return json("best " + project + "/k.toml")["best"][0]["config"]["MODE"];
  };
  sweep("a", "1", "");
  sweep("b", "2", " --db b.db");
  json("import b.db");
  EXPECT_EQ(best_of("a"), 1);
  EXPECT_EQ(best_of("b"), 2);

  // The merged trials have the very keys that this sweep looks for.
  sweep("a", "2", "");
  EXPECT_THAT(winners("family || ' ' || run_id"), testing::UnorderedElementsAre("k 3", "k-2 2"));
  EXPECT_THAT(query("SELECT DISTINCT family FROM v_trials WHERE trial_id IN "
                    "(SELECT trial_id FROM run_trials WHERE run_id = 3)"),
              ElementsAre("k"));
}

}  // namespace
}  // namespace gtune
