#include "tuner/search/recorded_space.hpp"

#include <zlib.h>

#include "tests/tuner/cli/without_gpu.hpp"

namespace gtune {
namespace {

using namespace testing;

constexpr std::string_view kCache = R"({
"device_name": "A GPU", "kernel_name": "blur", "problem_size": "any",
"tune_params_keys": ["block", "type"],
"cache": {
"32,half": {"block": 32, "type": "half", "time": 0.25, "times": [0.2, 0.3]},
"64,half": {"block": 64, "type": "half", "time": "CompilationFailedConfig"},
"96,0.5": {"block": 96.0, "type": 0.5, "__error__": "RuntimeFailedConfig"},
"128,true": {"block": 128, "type": true, "time": 0.125, "__error__": null},
"160,half": {"block": 160, "type": "half", "time": 1e20})";

class Replay : public WithoutGpu {
 protected:
  /// "block=32 type=half: 250"
  std::vector<std::string> read(std::string_view text) const {
    std::vector<std::string> lines;
    for (const auto& [config, recording] : read_recorded_space(folder().write("file", text)).points)
      lines.push_back(to_text(config) + ": " +
                      (recording.time_us ? std::to_string(std::lround(*recording.time_us))
                                         : std::string{name(recording.status)}));
    return lines;
  }

  std::string refusal(std::string_view text) const {
    return refusal_of([&] { return read(text); });
  }

  std::string gzipped(const std::string& text) const {
    gzFile file = gzopen((folder() / "packed").c_str(), "wb");
    gzputs(file, text.c_str());
    gzclose(file);
    return content_of(folder() / "packed");
  }

  const std::string cache = std::string{kCache} + "}\n}";
};

TEST_F(Replay, ReadsACachesTimesInMillisecondsAndEachKindOfFailure) {
  const auto expected =
      ElementsAre("block=32 type=half: 250", "block=64 type=half: compile-error",
                  "block=96 type=0.5: crashed", "block=128 type=1: 125", "block=160 type=half: crashed");
  EXPECT_THAT(read(cache), expected);
  EXPECT_THAT(read(gzipped(cache)), expected);
  EXPECT_THAT(read("\xEF\xBB\xBF" + std::string{kCache} + ",\r\n"), expected);
}

TEST_F(Replay, ReadsTheNumbersThatOnlyPythonWrites) {
  EXPECT_THAT(read(R"({"tune_params_keys": ["fill"], "cache": {
      "a": {"fill": "\" NaN", "time": 2, "rate": Infinity, "gain": -Infinity},
      "b": {"fill": "Infinity", "time": NaN}}})"),
              ElementsAre("fill=\" NaN: 2000", "fill=Infinity: crashed"));
}

TEST_F(Replay, ACacheThatIsCutAnywhereKeepsItsWholeLines) {
  const std::vector<std::string> whole = read(cache);
  const std::size_t first = kCache.find("\"32,half");
  for (std::size_t length = first; length <= kCache.size(); ++length) {
    const std::string_view kept = kCache.substr(first, length - first);
    EXPECT_THAT(read(kCache.substr(0, length)),
                ElementsAreArray(whole.begin(), whole.begin() + std::ranges::count(kept, '}')))
        << length;
  }
}

TEST_F(Replay, ReadsT4AndKttInTheirOwnUnits) {
  EXPECT_THAT(read(R"({"metadata": {"timeunit": "miliseconds"}, "results": [
      {"configuration": {"x": 1}, "invalidity": "correct", "measurements": [{"name": "energy", "value": 9}, {"name": "time", "value": 2, "unit": ""}]},
      {"configuration": {"x": 2}, "invalidity": "correct", "measurements": [{"name": "time", "value": 2, "unit": "s"}]},
      {"configuration": {"x": 3}, "invalidity": "correctness"}, {"configuration": {"x": 4}, "invalidity": "timeout"}]})"),
              ElementsAre("x=1: 2000", "x=2: 2000000", "x=3: wrong-result", "x=4: timeout"));
  EXPECT_THAT(read(R"({"Metadata": {"TimeUnit": "Nanoseconds"}, "Results": [
      {"Configuration": [{"Name": "X", "Value": 1}], "Status": "Ok", "TotalDuration": 7000},
      {"Configuration": [{"Name": "X", "Value": 2}], "Status": "DeviceLimitsExceeded", "TotalDuration": 0}]})"),
              ElementsAre("X=1: 7", "X=2: invalid"));
}

TEST_F(Replay, RefusesWhatItWouldHaveToGuess) {
  const auto cache_with = [](const std::string& entry) {
    return R"({"tune_params_keys": ["x"], "cache": {"7": )" + entry + "}}";
  };
  EXPECT_THAT(refusal(cache_with(R"({"x": 7, "time": "0.5"})")),
              HasSubstr("result 7: its time is \"0.5\", not a number"));
  EXPECT_THAT(refusal(cache_with(R"({"x": 7, "time": -1})")), HasSubstr("not above 0"));
  EXPECT_THAT(refusal(cache_with(R"({"time": 1})")), HasSubstr("'x' not found"));
  EXPECT_THAT(refusal(cache_with(std::string(100'000, '[') + std::string(100'000, ']'))),
              HasSubstr("nested more than"));
  EXPECT_THAT(
      refusal(
          R"({"results": [{"configuration": {}, "invalidity": "correct", "measurements": [{"name": "time", "value": 2}]}]})"),
      HasSubstr("no unit"));
  EXPECT_THAT(refusal("[1]"), HasSubstr("not a Kernel Tuner cache"));
  EXPECT_THAT(refusal(""), HasSubstr("end of input"));
  EXPECT_THAT(refusal(gzipped(cache).substr(0, 100)), HasSubstr("damaged or cut short"));
  EXPECT_THAT(refusal_of([&] { return read_recorded_space(folder().path()); }), HasSubstr("Is a directory"));
}

TEST_F(Replay, TheCommandCountsFailuresAgainstTheBudgetAndStoresNothing) {
  folder().write("cache.json", cache);
  const Json result = json("replay cache.json --strategy exhaustive --budget 3");
  EXPECT_THAT(result.at("evaluated"), SizeIs(3));
  EXPECT_EQ(result.at("best").at(0).at("config"), (Json{{"block", 32}, {"type", "half"}}));
  EXPECT_EQ(result.at("optimum").at("time_us"), 125);
  EXPECT_THAT(succeed("replay cache.json").out,
              AllOf(StartsWith("Replayed 5 of 5"), HasSubstr("Nothing was measured")));
  EXPECT_FALSE(std::filesystem::exists(database()));
  EXPECT_EQ(run("replay cache.json --budget 0").status, 2);
  folder().write("empty.json", R"({"tune_params_keys": [], "cache": {}})");
  EXPECT_EQ(run("replay empty.json").status, 1);
}

TEST_F(Replay, SeesOnlyTheTimesThatItAsksFor) {
  RecordedSpace space;
  for (int i = 0; i < 400; ++i)
    space.points[{{"x", i % 20}, {"y", i / 20}}] = {Status::kOk, 1 + (i * 37) % 101};
  const SearchPlan plan{.budget = {30}, .ahead = 2};
  const std::vector<const RecordedPoint*> first = replay(space, plan);
  for (RecordedPoint& point : space.points) {
    if (std::ranges::count(first, &point) == 0) point.second.time_us = 0.001;
  }
  EXPECT_EQ(replay(space, plan), first);
}

TEST(PublicResults, HaveTheirKnownCountsAndBestTimes) {
  const char* data = std::getenv("GTUNE_PUBLIC_DATA");
  if (data == nullptr) GTEST_SKIP() << "GTUNE_PUBLIC_DATA is not set";
  for (const auto& [file, trials, failed, best_us] :
       {std::tuple{"results/convolution_A100_T4.json.gz", 4362, 161, 553.6},
        {"results/ktt_convolution_3090.json.gz", 6768, 1528, 526.624},
        {"results/ktt_small.json", 4, 0, 53.792},
        {"results/unterminated_cache.json", 1, 0, 34469.408},
        {"results/vector_add_cache.json", 15, 0, 31.758},
        {"spaces/convolution_RTX_3090.json.gz", 6768, 1548, 522.947}}) {
    const RecordedSpace space = read_recorded_space(std::filesystem::path{data} / file);
    EXPECT_EQ(std::ssize(space.points), trials) << file;
    EXPECT_EQ(
        std::ranges::count_if(space.points, [](const RecordedPoint& point) { return !point.second.time_us; }),
        failed);
    EXPECT_NEAR(optimum_of(space)->second.time_us.value(), best_us, 1e-3);
  }
}

}  // namespace
}  // namespace gtune
