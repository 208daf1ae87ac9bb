#include <fmt/format.h>

#include "common/child.hpp"
#include "tests/tuner/cli/without_gpu.hpp"

namespace gtune {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::UnorderedElementsAre;

class Importing : public WithoutGpu {
 protected:
  Importing() {
    folder().write(
        "cache.json",
        R"({"device_name": "A GPU", "kernel_name": "add", "problem_size": [64.0, 32], "tune_params_keys": ["block", "chunk"], "cache": {
      "32,a": {"block": 32, "chunk": "a", "time": 0.5, "times": [0.4, 0.4, 0.7]},
      "64,a": {"block": 64, "chunk": "a", "time": 0.25},
      "128,a": {"block": 128, "chunk": "a", "time": "CompilationFailedConfig"},)");
  }

  /// The slowest configuration has the highest value of `objective`, and one has failed as before
  /// version 1.4.
  void write_cache(const std::string& file, const std::string& objective, double scale = 1) const {
    Json cache{{"8", {{"unroll", 8}, {objective, "RuntimeFailedConfig"}}}};
    for (const int unroll : {1, 2, 4})
      cache[std::to_string(unroll)] = {
          {"unroll", unroll}, {"time", unroll * scale}, {objective, 10 * unroll}};
    folder().write(file, Json{{"device_name", "GPU"},
                              {"kernel_name", "work"},
                              {"tune_params_keys", {"unroll"}},
                              {"objective", objective},
                              {"cache", cache}}
                             .dump());
  }

  /// B=32 and B=64 with these times.
  void write_t4(const std::string& file, Json metadata, double first_us, double second_us) const {
    metadata["timeunit"] = "microseconds";
    Json results = Json::array();
    for (const auto& [block, time_us] : {std::pair{32, first_us}, {64, second_us}}) {
      results.push_back({{"configuration", {{"B", block}}},
                         {"invalidity", "correct"},
                         {"objectives", {"time"}},
                         {"measurements", Json::array({{{"name", "time"}, {"value", time_us}}})}});
    }
    folder().write(file, Json{{"metadata", metadata}, {"results", results}}.dump());
  }

  [[nodiscard]] std::vector<int> stored_winners(const std::string& parameter,
                                                const std::string& flags = "") const {
    const Json best = json("best " + flags).at("best");
    std::vector<int> values;
    for (const Json& winner : best) values.push_back(winner.at("config").at(parameter));
    return values;
  }
};

TEST_F(Importing, KeepsTheFilesTimesAndLabelsThem) {
  const Json imported = json("import cache.json");
  EXPECT_EQ(imported["trials"], 3);
  EXPECT_EQ(imported["failed"], 1);
  const Json best = json("best my_add")["best"];
  ASSERT_EQ(best.size(), 1);
  EXPECT_EQ(best[0]["time_us"], 250);
  EXPECT_EQ(best[0]["config"]["kernel_chunk"], "a");
  EXPECT_EQ(best[0]["workload"]["settings"]["imported"], "kernel-tuner");
  EXPECT_TRUE(best[0]["workload"]["precision"].is_null());
  EXPECT_THAT(
      query("SELECT device, width, time_us, low_us, high_us FROM v_trials WHERE config ->> 'block' = 32"),
      ElementsAre("A GPU|64|500.0|400.0|700.0"));
  EXPECT_THAT(succeed("explain my_add").out, HasSubstr("another tuner measured it"));
  EXPECT_THAT(run("export my_add -o a.h").err, HasSubstr("imported results have no kernel"));
}

TEST_F(Importing, TwiceAddsNothingAndABadFileStopsAll) {
  folder().write("bad.json", "{}");
  EXPECT_EQ(run("import cache.json bad.json").status, 2);
  EXPECT_FALSE(std::filesystem::exists(database()));
  EXPECT_EQ(json("import cache.json")["added"], 3);
  EXPECT_EQ(json("import cache.json")["added"], 0);
  EXPECT_EQ(count("trials"), 3);
}

TEST_F(Importing, TheWinnerIsTheBestByTheFilesObjective) {
  write_cache("flops.json", "GFLOP/s");
  EXPECT_THAT(succeed("import flops.json").out, HasSubstr("highest GFLOP/s"));
  EXPECT_THAT(stored_winners("unroll"), ElementsAre(4));
  EXPECT_EQ(json("replay flops.json")["best"][0]["config"]["unroll"], 4);
  EXPECT_EQ(json("replay flops.json --objective time")["best"][0]["config"]["unroll"], 1);

  write_cache("energy.json", "nvml_energy", 0.5);
  succeed("import energy.json");
  EXPECT_THAT(stored_winners("unroll"), UnorderedElementsAre(4, 1));

  folder().write("t4.json", R"({"metadata": {"timeunit": "ms"}, "results": [
      {"configuration": {"x": 1}, "invalidity": "correct", "objectives": ["energy"], "measurements": [{"name": "time", "value": 1}, {"name": "energy", "value": 9}]},
      {"configuration": {"x": 2}, "invalidity": "correct", "objectives": ["energy"], "measurements": [{"name": "time", "value": 2}, {"name": "energy", "value": 5}]}]})");
  EXPECT_EQ(json("import t4.json")["best"][0]["config"]["x"], 2);
}

TEST_F(Importing, AnObjectiveOfUnknownDirectionGivesNoWinnerUntilItIsTold) {
  write_cache("score.json", "energy_efficiency");
  EXPECT_THAT(succeed("import score.json").out, HasSubstr("--objective"));
  EXPECT_THAT(stored_winners("unroll"), ElementsAre());
  EXPECT_EQ(run("replay score.json").status, 2);
  EXPECT_EQ(json("import score.json --objective max:absent")["best"].size(), 0);
  succeed("import score.json --objective max:energy_efficiency");
  EXPECT_THAT(stored_winners("unroll"), ElementsAre(4));
}

TEST_F(Importing, AnExportThatLacksItsObjectivesValuesGivesNoWinnerByTime) {
  write_cache("flops.json", "GFLOP/s");
  succeed("import flops.json");
  succeed("export work --format t4 -o t4.json");
  EXPECT_EQ(json("import t4.json --db other.db")["best"].size(), 0);
  const Json by_time = json("import t4.json --db other.db --objective time")["best"].at(0);
  EXPECT_EQ(by_time["config"]["unroll"], 1);
  EXPECT_FALSE(by_time["workload"]["settings"].contains("objective"));
}

TEST_F(Importing, DevicesAndKernelsThatMayDifferKeepTheirOwnWinners) {
  for (const std::string key : {"device", "device_name", "unknown"}) {
    write_t4("first.json", {{key, "First"}}, 100, 80);
    write_t4("second.json", {{key, "Second"}}, 20, 30);
    for (int time = 0; time < 2; ++time)
      succeed(fmt::format("import first.json second.json --family vadd --db {}.db", key));
    EXPECT_THAT(stored_winners("B", fmt::format("--db {}.db", key)), UnorderedElementsAre(32, 64)) << key;
  }
  succeed("import first.json second.json --family vadd --card One --db one.db");
  EXPECT_THAT(stored_winners("B", "--db one.db"), ElementsAre(32));

  write_t4("results.a.json", {{"device", "One"}}, 100, 80);
  write_t4("results.b.json", {{"device", "One"}}, 20, 30);
  succeed("import results.a.json results.b.json");
  EXPECT_THAT(stored_winners("B"), UnorderedElementsAre(32, 64));
}

TEST_F(Importing, AConfigurationThatWasEverWrongDoesNotWin) {
  folder().write("t4.json", R"({"metadata": {"timeunit": "ms"}, "results": [
      {"configuration": {"x": 1}, "invalidity": "correct", "correctness": 0, "measurements": [{"name": "time", "value": 1}]},
      {"configuration": {"x": 2}, "invalidity": "correct", "measurements": [{"name": "time", "value": 2}]},
      {"configuration": {"x": 3}, "invalidity": "correct", "measurements": [{"name": "time", "value": 3}]},
      {"configuration": {"x": 2}, "invalidity": "correctness"}]})");
  EXPECT_EQ(json("import t4.json")["best"][0]["config"]["x"], 3);
}

TEST_F(Importing, AWinnersFileIsSentToTheFlagThatReadsIt) {
  json("import cache.json");
  json("export my_add -o winners.json");
  EXPECT_THAT(run("import winners.json").err, HasSubstr("`--db` reads"));
}

TEST_F(Importing, AWinnerWithoutASizeLeavesAWinnersFileReadable) {
  write_t4("t4.json", {{"device", "One"}}, 100, 80);
  succeed("import cache.json t4.json --family vadd");
  for (int time = 0; time < 2; ++time) succeed("export vadd -o winners.json");
  EXPECT_EQ(json("best --db winners.json")["best"].size(), 2);
}

TEST_F(Importing, T4ComesBackAsItWentOut) {
  json("import cache.json");
  json("export my_add --format t4 -o t4.json");
  const Json result = Json::parse(content_of(folder() / "t4.json"))["results"][0];
  EXPECT_EQ(
      result,
      Json::parse(
          R"({"configuration": {"block": 32, "kernel_chunk": "a"}, "correctness": 1, "invalidity": "correct", "objectives": ["time"],
                                    "measurements": [{"name": "time", "unit": "ms", "value": 0.5}], "times": {"runtimes": [0.4, 0.4, 0.7]}})"));
  const Json again = json("import t4.json --db other.db");
  EXPECT_EQ(again["failed"], 1);
  EXPECT_EQ(again["best"][0]["time_us"], 250);
  EXPECT_EQ(again["best"][0]["device"]["name"], "A GPU");
}

TEST_F(Importing, T4ValidatesAgainstTheFieldsSchema) {
  const char* data = std::getenv("GTUNE_PUBLIC_DATA");
  if (data == nullptr) GTEST_SKIP() << "GTUNE_PUBLIC_DATA is not set";
  const auto validate = [&](const std::string& file) {
    return run_tool({"jsonschema", "-i", folder() / file, std::filesystem::path{data} / "schemas/t4.json"});
  };
  json("import cache.json");
  succeed(kSmallSweep);
  for (const std::string family : {"my_add", "smooth"}) {
    json("export --format t4 -o t4.json " + family);
    const ToolResult verdict = validate("t4.json");
    EXPECT_TRUE(verdict.succeeded) << verdict.output;
  }
  folder().write("bad.json", R"({"results": [{"configuration": {}}]})");
  EXPECT_THAT(validate("bad.json").output, HasSubstr("required"));
}

TEST_F(Importing, SizesThatDifferPastTheSecondAxisStayApartThroughT4AndCsv) {
  for (const int depth : {2, 3}) {
    folder().write("deep.json", Json{{"device_name", "A GPU"},
                                     {"kernel_name", "deep"},
                                     {"problem_size", {8, 4, depth, 5}},
                                     {"tune_params_keys", {"block"}},
                                     {"cache", {{"32", {{"block", 32}, {"time", depth}}}}}}
                                    .dump());
    json("import deep.json");
  }
  const auto expect_both_sizes = [&](const std::string& flags) {
    EXPECT_THAT(succeed("best" + flags).out, AllOf(HasSubstr("deep 8x4x2x5 "), HasSubstr("deep 8x4x3x5 "),
                                                   testing::Not(HasSubstr("depth="))));
  };
  expect_both_sizes("");
  json("export deep --format t4 -o t4.json");
  json("import t4.json --db other.db");
  expect_both_sizes(" --db other.db");
  EXPECT_THAT(
      succeed("export deep --format csv -o -").out,
      AllOf(HasSubstr(",reason,trial,depth,axes\n"), HasSubstr(",2,3,width=8 height=4 depth=3 axis4=5\n")));
}

TEST_F(Importing, T4KeepsASweepsWorkloadsApart) {
  succeed(std::string{kSmallSweep} + " --set rounds=1,9");
  const std::int64_t distinct = count("(SELECT DISTINCT precision, settings, config FROM v_trials)");
  EXPECT_EQ(json("export smooth --format t4 -o t4.json")["rows"], distinct);
  EXPECT_EQ(json("import t4.json --db other.db")["trials"], distinct);
  EXPECT_EQ(json("best --db other.db")["best"].size(), 4);
  EXPECT_EQ(run("replay t4.json").status, 2);
}

}  // namespace
}  // namespace gtune
