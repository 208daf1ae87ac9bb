// Exports into builds: several GPUs, folders, and CMake's gtune_export. tests/installed builds the folders.
#include "common/child.hpp"
#include "db/winners_file.hpp"
#include "tests/tuner/cli/without_gpu.hpp"
#include "tuner/compile/toolkit_advice.hpp"

namespace gtune {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;
using testing::Not;

class Export : public WithoutGpu {
 protected:
  /// One of the recorded winners, changed.
  template <class Change>
  void write_winner(const std::string& file, const Change& change) const {
    std::vector<Winner> winners =
        read_winners(GTUNE_SOURCE "/examples/cmake_project/tuned/smooth_h100.json", "smooth");
    std::erase_if(winners, [](const Winner& winner) {
      return winner.trial.workload.size.width() != 1920 ||
             caller_memory(memory_mode(winner.trial.config)) != CallerMemory::kPageable;
    });
    winners.resize(1);
    winners[0].trial.key.clear();
    change(winners[0]);
    folder().write(file, winners_to_json(winners));
  }
  void write_winner(const std::string& file) const {
    write_winner(file, [](Winner& /*winner*/) {});
  }

  void write_project(const std::string& arguments, const std::string& main) const {
    folder().write(
        "CMakeLists.txt",
        "cmake_minimum_required(VERSION 3.20)\nproject(app CXX)\nfind_package(gtune 0.4 REQUIRED)\n"
        "add_executable(app main.cpp)\ngtune_export(TARGET app " +
            arguments + ")\n");
    folder().write("main.cpp", main);
  }
  [[nodiscard]] ToolResult cmake(std::vector<std::string> words) const {
    words.insert(words.begin(), "cmake");
    return run_tool(words, folder().path());
  }
  [[nodiscard]] ToolResult configure(const std::string& generator) const {
    return cmake(
        {"-B", "my build", "-G", generator, "-DCMAKE_PREFIX_PATH=" + sibling_program("..").string()});
  }
  [[nodiscard]] std::string build() const {
    const ToolResult built = cmake({"--build", "my build"});
    EXPECT_TRUE(built.succeeded) << built.output;
    return built.output;
  }
};

TEST_F(Export, OneHeaderHoldsTheGpusOfSeveralFilesAndTheLaterFileWinsAPlace) {
  write_winner("old.json", [](Winner& winner) { winner.trial.result.timing.median_us = 111.125; });
  write_winner("new.json", [](Winner& winner) { winner.trial.result.timing.median_us = 222.125; });
  write_winner("other.json", [](Winner& winner) { winner.device.name = "Other GPU"; });
  const std::string header = run("export smooth --db old.json --db new.json --db other.json -o -").out;
  EXPECT_THAT(header, AllOf(HasSubstr("kWinnerCount = 2"), HasSubstr("Other GPU"), HasSubstr("222.125"),
                            Not(HasSubstr("111.125"))));
  EXPECT_EQ(run("export smooth --db old.json --db new.json -o old.json").status, 2);
}

TEST_F(Export, AFolderKeepsTheUsersFilesAndThoseThatDoNotChange) {
  write_winner("w.json");
  folder().write("CMakeLists.txt", "mine");
  const Transcript refused = run("export smooth --db w.json --format library -o .");
  EXPECT_EQ(refused.status, 2);
  EXPECT_THAT(refused.err, HasSubstr("CMakeLists.txt"));
  EXPECT_EQ(content_of(folder() / "CMakeLists.txt"), "mine");
  EXPECT_FALSE(fs::exists(folder() / "src"));

  json("export smooth --db w.json --format library -o lib");
  const auto written = fs::last_write_time(folder() / "lib/include/gtune_smooth.h");
  write_winner("w.json", [](Winner& winner) { winner.device.name = "Other GPU"; });
  json("export smooth --db w.json --format library -o lib");
  EXPECT_EQ(fs::last_write_time(folder() / "lib/include/gtune_smooth.h"), written);
  EXPECT_THAT(content_of(folder() / "lib/src/smooth_winners.hpp"), HasSubstr("Other GPU"));
  for (const char* rest : {"conv --example -o lib", "smooth --example -o w.json", "smooth --example -o -"})
    EXPECT_EQ(run(std::string{"export --format library "} + rest).status, 2) << rest;
}

TEST_F(Export, MexWarnsUntilTheSizeIsTunedAsMatlabLaysItOut) {
  write_winner("wide.json");
  write_winner("tall.json", [](Winner& winner) { winner.trial.workload.size = {1080, 1920}; });
  EXPECT_THAT(run("export smooth --format mex -o mex --db wide.json").err, HasSubstr("--size 1080x1920"));
  EXPECT_EQ(run("export smooth --format mex -o mex --db wide.json --db tall.json").err, "");
  EXPECT_EQ(run("export smooth --format mex -o mex --db tall.json").err, "");
  write_winner("tall.json", [](Winner& winner) {
    winner.trial.workload.size = {1080, 1920};
    winner.trial.config["memory"] = "pinned";
  });
  EXPECT_THAT(run("export smooth --format mex -o mex --db wide.json --db tall.json").err,
              HasSubstr("1080x1920"));
}

TEST_F(Export, AFurtherFamilyKeepsTheUsersFilesInAMexFolder) {
  json("export smooth --example --format mex -o .");
  folder().write("conv_check.m", "mine");
  EXPECT_THAT(run("export conv --example --format mex -o .").err, HasSubstr("conv_check.m"));
  EXPECT_EQ(content_of(folder() / "conv_check.m"), "mine");
  json("export add --example --format mex -o .");
}

TEST_F(Export, ASpecsFolderHoldsItsHeadersAndAModuleForEachValueThatIsCompiledIn) {
  for (const char* name : {"shared parts", "kernel"}) fs::create_directory(folder() / name);
  folder().write("shared parts/scale.h", "#include \"../offset.h\"\n#define SCALE 2\n");
  folder().write("offset.h", "#define OFFSET 1\n");
  folder().write("kernel/k.cu", "#include <scale.h>\ntemplate <int R> __global__ void k(float* lambda) {}");
  folder().write("kernel/k.toml", R"(source = 'k.cu'
    kernel = 'k<radius>'
    includes = ['../shared parts']
    sizes = [8]
    grid = 'width'
    block = 1
    arguments = ['lambda']
    settings.radius = [1, 2]
    buffers.lambda.role = 'inout')");
  for (int turn = 0; turn < 2; ++turn) json("export kernel/k.toml --format python -o out");
  EXPECT_EQ(content_of(folder() / "out/library/headers/offset.h"), "#define OFFSET 1\n");
  EXPECT_THAT(content_of(folder() / "out/library/CMakeLists.txt"), HasSubstr("\"-Iheaders/shared parts\""));
  EXPECT_THAT(content_of(folder() / "out/library/modules/module_1.cu"), HasSubstr("&k<2>"));
  // No launch reads the height, so the kernel would skip all rows but the first.
  EXPECT_THAT(content_of(folder() / "out/library/src/glue/rows.h"),
              HasSubstr("gtune_size.height == 1 && gtune_size.radius == 2"));
  EXPECT_THAT(content_of(folder() / "out/gtune_k/__init__.py"),
              HasSubstr("def k(\n    lambda_: _Array,\n    *,\n    radius: int = 1,\n) -> _Array:"));
}

TEST_F(Export, WhatARouteCannotExpressIsRefusedByName) {
  const auto refusal = [&](const std::string& source, const std::string& keys, const std::string& format) {
    folder().write("k.cu", source + "\n__global__ void k(void* mask) {}");
    folder().write(
        "k.toml",
        "source = 'k.cu'\nkernel = 'k'\nsizes = [8]\ngrid = 1\nblock = 1\narguments = ['mask']\n" + keys);
    const Transcript refused = run("export k.toml -o out --format " + format);
    EXPECT_EQ(refused.status, 2);
    EXPECT_FALSE(fs::exists(folder() / "out"));
    return refused.err;
  };
  EXPECT_THAT(refusal("", "buffers.mask = { role = 'out', type = 'bf16' }", "mex"),
              HasSubstr("'mask', since it is bf16"));
  EXPECT_THAT(refusal("#include HEADER", "buffers.mask.role = 'out'", "library"),
              HasSubstr("'#include HEADER'"));
  EXPECT_THAT(refusal("", "name = 'filter'\nbuffers.mask.role = 'out'", "python"),
              HasSubstr("named 'filter'"));
}

class CMakeExport : public Export, public testing::WithParamInterface<const char*> {};

TEST_P(CMakeExport, RebuildsOnlyWhenTheWinnersChangeAndWarnsOfOtherKernels) {
  write_winner("tuned.json");
  write_project("FAMILY smooth DB tuned.json",
                "#include \"smooth_tuned.h\"\nint main() { return gtune::smooth::kWinners[0].batch != 7; }");
  const ToolResult configured = configure(GetParam());
  ASSERT_TRUE(configured.succeeded) << configured.output;
  EXPECT_THAT(build(), AllOf(HasSubstr("main.cpp"), Not(HasSubstr("Warning"))));
  write_winner("tuned.json");
  EXPECT_THAT(build(), Not(HasSubstr("main.cpp")));
  EXPECT_FALSE(run_tool({folder() / "my build/app"}).succeeded);

  write_winner("tuned.json", [](Winner& winner) {
    winner.trial.workload.batch = 7;
    winner.trial.key = "other kernels:0";
  });
  EXPECT_THAT(build(), AllOf(HasSubstr("CMake Warning"), HasSubstr("code for smooth has changed")));
  EXPECT_TRUE(run_tool({folder() / "my build/app"}).succeeded);

  folder().write("tuned.json", "{");
  const ToolResult broken = cmake({"--build", "my build"});
  EXPECT_FALSE(broken.succeeded);
  EXPECT_THAT(broken.output, HasSubstr("tuned.json"));
}

INSTANTIATE_TEST_SUITE_P(Generator, CMakeExport, testing::Values("Ninja", "Unix Makefiles"),
                         [](const auto& test) { return test.index == 0 ? "Ninja" : "Make"; });

TEST_F(Export, CMakeWarnsOnceASpecsKernelIsEdited) {
  fs::copy(GTUNE_SOURCE "/examples/specs", folder().path());
  write_project("SPEC transpose.toml DB \"" GTUNE_SOURCE "/examples/cmake_project/tuned/transpose.json\"",
                "#include \"transpose_tuned.h\"\nint main() {}");
  ASSERT_TRUE(configure("Ninja").succeeded);
  EXPECT_THAT(build(), Not(HasSubstr("Warning")));
  folder().write("transpose.cu", content_of(folder() / "transpose.cu") + "__device__ int added;\n");
  EXPECT_THAT(build(), AllOf(HasSubstr("CMake Warning"), HasSubstr("has the spec's defaults")));
}

TEST(ToolkitAdvice, NamesWhatAnOldGpuOrDriverNeeds) {
  EXPECT_THAT(advice_for_gpu(70), HasSubstr("CUDA 12.8 or 12.9"));
  EXPECT_THAT(advice_for_gpu(130), HasSubstr("newer"));
  EXPECT_THAT(advice_for_driver(12040), HasSubstr("built with CUDA 12.8 or 12.9"));
  EXPECT_THAT(advice_for_driver(11080), HasSubstr("525"));
}

}  // namespace
}  // namespace gtune
