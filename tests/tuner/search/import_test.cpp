#include "tests/tuner/cli/without_card.hpp"
#include "tuner/process/tool.hpp"

namespace gtune {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class Importing : public WithoutCard {
 protected:
  Importing() {
    folder().write(
        "cache.json",
        R"({"device_name": "A card", "kernel_name": "add", "problem_size": [64.0, 32], "tune_params_keys": ["block", "chunk"], "cache": {
      "32,a": {"block": 32, "chunk": "a", "time": 0.5, "times": [0.4, 0.4, 0.7]},
      "64,a": {"block": 64, "chunk": "a", "time": 0.25},
      "128,a": {"block": 128, "chunk": "a", "time": "CompilationFailedConfig"},)");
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
      ElementsAre("A card|64|500.0|400.0|700.0"));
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

TEST_F(Importing, AWinnersFileIsSentToTheFlagThatReadsIt) {
  json("import cache.json");
  json("export my_add -o winners.json");
  EXPECT_THAT(run("import winners.json").err, HasSubstr("`--db` reads"));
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
  EXPECT_EQ(again["best"][0]["device"]["name"], "A card");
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

TEST_F(Importing, T4KeepsASweepsWorkloadsApart) {
  succeed(kSmallSweep);
  const std::int64_t distinct = count("(SELECT DISTINCT precision, config FROM v_trials)");
  EXPECT_EQ(json("export smooth --format t4 -o t4.json")["rows"], distinct);
  EXPECT_EQ(json("import t4.json --db other.db")["trials"], distinct);
}

}  // namespace
}  // namespace gtune
