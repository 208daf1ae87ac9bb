// `gtune tune` and its parts on real programs.
#include "tests/tuner/frontends/program/tuned_project.hpp"
#include "tests/tuner/frontends/spec/spec_user.hpp"
#include "tuner/worker/sanitizer_tool.hpp"

namespace gtune::program {
namespace {

using testing::HasSubstr;

class TuneOnGpu : public SpecUser {
 protected:
  TuneOnGpu() : SpecUser{""} {}

  static std::string build_of(const std::string& file) {
    return nvcc_path() + " -arch=native -O3 -o app " + file;
  }

  Json tune(const std::string& flags, const std::string& file, const std::string& arguments) const {
    const Transcript transcript =
        run("tune --json " + flags + " --build '" + build_of(file) + "' -- ./app " + arguments);
    EXPECT_EQ(transcript.status, 0) << transcript;
    return Json::parse(transcript.out);
  }

  /// With one thread in each block, any GPU has a faster shape.
  void write_heat(const std::string& block) const {
    std::string source = content_of(GTUNE_EXAMPLES "/../programs/heat.cu");
    folder().write("heat.cu", "#define SIDE 1\n" + source.replace(source.find("(8, 8)"), 6, block));
  }

  std::string output_of(const std::string& script) const {
    const ToolResult result = run_tool({"sh", "-c", script}, folder().path());
    EXPECT_TRUE(result.succeeded) << script << '\n' << result.output;
    return result.output;
  }
};

TEST_F(TuneOnGpu, EveryEditKeepsTheResultsAtOtherSizes) {
  const CurrentProject project;
  project.add_program("every_edit.cu");
  Workbench bench{
      {build_of("every_edit.cu"), {{"./app", "1024", "512"}, {"./app", "1000", "37"}, {"./app", "9", "11"}}},
      {project.path()},
      1};
  const auto compiled = bench.build_original();
  std::vector<SurveyedRun> originals;
  for (std::size_t size = 0; size < 3; ++size) originals.push_back(bench.survey(0, size, {}, {}));
  const Sources sources = read_sources(bench.original(), compiled, originals[0].kernels, {});
  std::vector<std::string> notes;
  const std::vector<Knob> knobs = knobs_of(sources.tunables, originals[0].kernels, {}, notes);
  ASSERT_EQ(sources.tunables.kernels.size(), 5);
  for (std::size_t position = 0; position < 3; ++position) {
    const Changes changes = every_edit(knobs, position);
    ASSERT_EQ(bench.build(1, {sources.with(edits_for(sources, knobs, changes, originals[0].kernels))}), "");
    for (std::size_t size = 0; size < originals.size(); ++size) {
      const SurveyedRun run = bench.survey(1, size, {}, {});
      EXPECT_EQ(run.survey.failed_calls, 0) << to_text(changes);
      ASSERT_EQ(run.survey.downloads.size(), 1);
      EXPECT_EQ(run.survey.downloads, originals[size].survey.downloads) << size << " " << to_text(changes);
    }
  }
}

TEST_F(TuneOnGpu, ASurveySeesAResultHoweverItReachesTheHost) {
  const CurrentProject project;
  project.add_program("results.cu");
  Recipe recipe{build_of("results.cu"), {{"./app", "alias", "1"}, {"./app", "failure", "1"}}};
  for (const char* way : {"default", "async", "rows", "symbol", "managed", "mapped", "graph", "reset"}) {
    for (const char* value : {"1", "2"}) recipe.commands.push_back({"./app", way, value});
  }
  Workbench bench{recipe, {project.path()}, 1};
  bench.build_original();
  EXPECT_TRUE(bench.survey(0, 0, {}, {}).kernels.at("fill").has_aliases);
  EXPECT_EQ(bench.survey(0, 1, {}, {}).survey.failed_calls, 3);
  std::optional<Download> of_one;
  for (std::size_t command = 2; command < recipe.commands.size(); command += 2) {
    SCOPED_TRACE(recipe.commands[command][1]);
    const SurveyedRun one = bench.survey(0, command, {}, {});
    ASSERT_EQ(one.survey.failure, "");
    ASSERT_FALSE(one.survey.downloads.empty());
    EXPECT_EQ(one.survey.downloads.back(), of_one.emplace(of_one.value_or(one.survey.downloads.back())));
    EXPECT_NE(bench.survey(0, command + 1, {}, {}).survey.downloads, one.survey.downloads);
    const SurveyedKernel& kernel = one.kernels.at("fill");
    EXPECT_EQ(kernel.launches.at(0).count, 3);
    EXPECT_EQ(one.survey.has_graphs, recipe.commands[command][1] == "graph");
    EXPECT_FALSE(kernel.has_aliases);
    EXPECT_THAT(kernel.fixed_arguments, testing::ElementsAre(testing::_, 0, 1, std::nullopt));
  }
}

TEST_F(TuneOnGpu, APatchOfTheTutorialsProgramIsRightAtOtherSizes) {
  write_heat("(1, 1)");
  const std::string sizes = build_of("heat.cu") + " && ./app 512 9 && ./app 333 9 && ./app 5 2";
  const std::string before = output_of(sizes);
  const Json report = tune("--budget 8", "heat.cu", "512 20");
  ASSERT_TRUE(report["patch"].is_object()) << report;
  EXPECT_EQ(output_of("patch -s -p1 < app.patch && " + sizes), before);
}

TEST_F(TuneOnGpu, TheUsersCommandsCheckAndValuesAreUsedAndTheTrialsAreKept) {
  write_heat("(SIDE, SIDE)");
  folder().write("expected", output_of(build_of("heat.cu") + " && ./app 512 20 && ./app 333 9"));
  const Json commands{{"directory", folder().path()},
                      {"file", "heat.cu"},
                      {"command", nvcc_path() + " -arch=native -O3 -c heat.cu -o heat.o"}};
  folder().write("compile_commands.json", Json::array({commands}).dump());
  const std::string line =
      "tune --json --no-counters --budget 4 --compile-commands compile_commands.json --set SIDE=12,64 "
      "--check 'grep -qxFf expected' --also './app 333 9' -- ./app 512 20";
  const Transcript first = run(line);
  ASSERT_EQ(first.status, 0) << first;
  const Json report = Json::parse(first.out);
  ASSERT_TRUE(report["patch"].is_object()) << report;
  EXPECT_THAT(report["patch"]["checks"].dump(), HasSubstr("Your check passes"));
  // No GPU allows a block of 64 by 64.
  EXPECT_THAT(query("SELECT DISTINCT status FROM v_trials WHERE config ->> 'SIDE' = 64"),
              testing::ElementsAre("crashed"));
  EXPECT_THAT(query("SELECT status FROM v_trials WHERE config ->> 'SIDE' = 12"), testing::Contains("ok"));
  EXPECT_GE(Json::parse(run(line).out)["reused"], 2);
}

TEST_F(TuneOnGpu, ASumThatVariesIsHeldToItsScatter) {
  folder().write("sum.cu", R"(
    __device__ float terms[1 << 18];
    __global__ void fill() {
      const int i = blockIdx.x * blockDim.x + threadIdx.x;
      if (i < 1 << 18) terms[i] = 1 / (1.0f + i % 77);
    }
    __global__ void sum(float* total) { atomicAdd(total + threadIdx.x, terms[blockIdx.x * 256 + threadIdx.x]); }
    int main() {
      static float host[256];
      float* total;
      cudaMalloc(&total, sizeof host);
      cudaMemset(total, 0, sizeof host);
      fill<<<1 << 18, 1>>>();
      sum<<<1024, 256>>>(total);
      return cudaMemcpy(host, total, sizeof host, cudaMemcpyDeviceToHost);
    })");
  const Json report = tune("--budget 10 --no-counters", "sum.cu", "");
  ASSERT_TRUE(report["patch"].is_object()) << report << testing::PrintToString(failures());
  EXPECT_THAT(report["patch"]["checks"].dump(), HasSubstr("within the scatter"));
}

TEST_F(TuneOnGpu, AKernelWithARaceIsLeftAlone) {
  folder().write("sum.cu", R"(
    __global__ void sum(float* total, int n) {
      const int i = blockIdx.x * blockDim.x + threadIdx.x;
      if (i < n) atomicAdd(total + i % 4096, 1 / (1.0f + i % 77));
    }
    __global__ void racy(float* total) {
      __shared__ volatile float last;
      last = 1;
      for (int round = 0; round < 4; ++round) total[4096 + threadIdx.x] = last;
    }
    int main() {
      static float host[8192];
      float* total;
      cudaMalloc(&total, sizeof host);
      cudaMemset(total, 0, sizeof host);
      sum<<<1 << 16, 1>>>(total, 1 << 16);
      racy<<<1 << 15, 64>>>(total);
      return cudaMemcpy(host, total, sizeof host, cudaMemcpyDeviceToHost);
    })");
  if (!find_sanitizer()) GTEST_SKIP() << "needs compute-sanitizer";
  const Json report = tune("--budget 19 --no-counters", "sum.cu", "");
  EXPECT_THAT(report["notes"].dump(), HasSubstr("racy is not tuned, because for the original code"));
  if (report["patch"].is_null()) return;
  EXPECT_THAT(report["patch"]["changes"].dump(), testing::Not(HasSubstr("racy")));
}

}  // namespace
}  // namespace gtune::program
