// A T1 file is launched and verified as the tuner that it was written for would do it.
#include "db/records/json_support.hpp"
#include "tests/tuner/frontends/spec/small_spec.hpp"
#include "tuner/frontends/spec/scope.hpp"

namespace gtune::spec {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

/// Kernel Tuner's dialect, with blocks of 32x8 over 1024x1024. `changes` is a JSON merge patch.
Spec t1_with(const std::string& changes, const Json& general = Json::object()) {
  Json file = Json::parse(R"({"ConfigurationSpace": {"TuningParameters": [
      {"Name": "block_size_x", "Values": "[32]"}, {"Name": "block_size_y", "Values": "[8]"}]},
    "KernelSpecification": {"KernelName": "k", "KernelFile": "k.cu", "ProblemSize": [1024, 1024],
      "LocalSize": {"X": "block_size_x", "Y": "block_size_y"}, "GlobalSize": {"X": "1", "Y": "1"},
      "Arguments": [{"Name": "out", "Type": "float", "MemoryType": "Vector", "Size": 1000},
                    {"Name": "counts", "Type": "int32", "MemoryType": "Vector", "Size": 1000}]}})");
  file["KernelSpecification"].merge_patch(Json::parse(changes));
  file["General"] = general;
  return parse_spec("k.json", file.dump());
}

/// The grid's x and y, and then the block's.
std::vector<std::int64_t> launch_with(const std::string& changes) {
  const Spec spec = t1_with(changes);
  Frame frame = frame_of(spec, first_workload(spec));
  const Launch& launch = spec.program.launches.at(0);
  return {launch.grid[0].whole(frame), launch.grid[1].whole(frame), launch.block[0].whole(frame),
          launch.block[1].whole(frame)};
}

TEST(T1Dialects, AnEmptyListOfDivisorsMeansTheBlock) {
  for (const char* changes : {"{}", R"({"GridDivY": []})", R"({"GridDivX": [], "GridDivY": ""})"})
    EXPECT_THAT(launch_with(changes), ElementsAre(32, 128, 32, 8)) << changes;
  EXPECT_THAT(launch_with(R"({"GridDivX": ["block_size_x", 3], "GridDivY": [1]})"),
              ElementsAre(11, 1024, 32, 8));
}

TEST(T1Dialects, KernelTunerTakesItsBlockFromTheParametersAndDropsFractions) {
  EXPECT_THAT(launch_with(R"({"LocalSize": {"X": "256", "Y": null}})"), ElementsAre(32, 128, 32, 8));
  EXPECT_THAT(launch_with(R"({"GridDivX": ["block_size_x / 3"], "ProblemSize": [1024, "1025 / 2"]})"),
              ElementsAre(103, 64, 32, 8));
  EXPECT_THAT(launch_with(R"({"ProblemSize": null, "LocalSize": {"X": "256", "Y": null}})"),
              ElementsAre(1, 1, 256, 1));
}

TEST(T1Dialects, AThresholdMeansWhatItDoesInKtt) {
  const auto tolerance = [](const char* target, const char* method, double threshold) {
    const Json answer{{"Name", "right"},
                      {"TargetName", target},
                      {"ValidationMethod", method},
                      {"ValidationThreshold", threshold}};
    const Spec spec = t1_with(Json{{"ReferenceArguments", Json::array({answer})}}.dump());
    return std::ranges::find(spec.buffers, target, &Buffer::name)->absolute_tolerance;
  };
  EXPECT_EQ(tolerance("out", "SideBySideComparison", 2), 2);
  EXPECT_EQ(tolerance("out", "AbsoluteDifference", 2), 0.002);
  EXPECT_EQ(tolerance("out", "AbsoluteDifference", 0.01), std::nullopt);
  EXPECT_EQ(tolerance("counts", "SideBySideComparison", 2), std::nullopt);
  EXPECT_THAT(refusal_of([&] { return tolerance("out", "Relative", 2); }),
              HasSubstr("'Relative' is not known"));
}

TEST(T1Dialects, WhatWouldBeMisreadIsRefused) {
  EXPECT_THAT(refusal_of([] { return t1_with(R"({"ProblemSize": null, "GlobalSizeType": "opencl"})"); }),
              HasSubstr("GlobalSizeType"));
  EXPECT_THAT(refusal_of([] {
                return t1_with("{}", {{"Objective", "GFLOPS/W"}});
              }),
              HasSubstr("minimizes time"));
  EXPECT_EQ(t1_with("{}", {{"Objective", "GFLOPs"}}).parameters.size(), 2);
}

}  // namespace
}  // namespace gtune::spec
