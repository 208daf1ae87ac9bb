// A spec's exported header, from winners that the emulated GPU is made to choose.
#include "common/child.hpp"
#include "tests/tuner/frontends/spec/spec_user.hpp"
#include "tuner/frontends/spec/program_source.hpp"
#include "tuner/frontends/spec/scope.hpp"
#include "tuner/frontends/spec/spec_file.hpp"

namespace gtune {
namespace {

class SpecHeader : public SpecUser {
 protected:
  /// What a program that includes k.h prints.
  std::string output_of(const std::string& before, const std::string& body) const {
    folder().write("main.cpp", before +
                                   "\n#include <cstdio>\n#include <initializer_list>\n#include "
                                   "\"k.h\"\nusing namespace gtune::k;\nint main() {\n" +
                                   body + "\n}");
    const ToolResult built = run_tool(
        {GTUNE_CXX, "-std=c++14", "-Wall", "-Wextra", "-Wshadow", "-Wpedantic", "-Werror", "main.cpp"},
        folder().path());
    return built.succeeded ? run_tool({folder() / "a.out"}).output : built.output;
  }

  [[nodiscard]] std::string errors_in(const Source& source) const {
    folder().write("given.cpp", source.text);
    return run_tool(
               {GTUNE_CXX, "-fsyntax-only", "-D__global__=", "-D__device__=", "-D__host__=", "given.cpp"},
               folder().path())
        .output;
  }

  /// The one value that is tried wins, since the default is only a baseline.
  void tune(const std::string& flags) const { sweep("--memory device " + flags); }
};

TEST_F(SpecHeader, EveryAxisCountsInTheNearestWinner) {
  write("__global__ void k(float* out, int n) { for (int i = 0; i < n; ++i) out[i] = i; }",
        R"toml(kernel = 'k'
           sizes = ['2x2x2']
           grid = 1
           block = 'threads'
           arguments = ['out', 'i32(width * height * depth)']
           parameters.threads = [1, 2, 3]
           buffers.out.role = 'out')toml");
  tune("--size 2x2x2 --set threads=2");
  tune("--size 2x2x64 --set threads=3");
  json("export k -o k.h");
  EXPECT_EQ(output_of("", R"(for (const int depth : {4, 40})
                               dispatch({2, 2, depth}, [](auto config) { std::printf("%d ", config.threads); });)"),
            "2 3 ");
}

TEST_F(SpecHeader, DispatchPicksTheNearestWinnerThatFitsAndElseTheDefaults) {
  write(
      "template <class R, int TILE> __global__ void k(R* out, int n) { for (int i = 0; i < n; ++i) out[i] = "
      "i; }",
      R"toml(kernel = 'k<T, TILE>'
           sizes = [64]
           precisions = ['f32', 'f64']
           grid = ['1 if width <= 4096 else -(-width // TILE)', 'min(depth, 2) * multiprocessors']
           block = 'block'
           shared_bytes = 'TILE * sizeof(T) + (-width) % 5'
           arguments = ['out', 'i32(width)']
           settings.depth = 1
           parameters = { TILE = [2, 8, 16, 32], block = [1] }
           constraints.divides = 'width % TILE == 0 and width not in (6, 10)'
           buffers.out.role = 'out')toml");
  tune("--precision f32 --size 64 --set TILE=8");
  tune("--precision f32 --size 4096 --set TILE=32");
  tune("--precision f64 --size 64 --set TILE=16");
  json("export k -o k.h");
  EXPECT_EQ(output_of("template <int N> int fixed() { return N; }", R"(
    const auto show = [](auto config) { std::printf("%d ", fixed<config.TILE>()); };
    for (const long long width : {64, 4096, 128, 8192, 4104, 4098, 6, 7}) { if (!dispatch({width}, show)) std::printf("none "); }
    std::size_t unsigned_width = 4096;
    dispatch<double>({unsigned_width}, show);
    dispatch({8224, 1, 9}, [](auto config) { std::printf("| %u %u %u %zu", config.grid().x, config.grid().y, config.block().x + config.block_, config.shared_bytes()); },
             Gpu{"Other", 80, 3, 1000});
    dispatch({8192}, show, Gpu{"Small", 80, 3, 100});)"),
            "8 32 8 32 8 2 none none 16 | 257 6 2 1298 ");
}

TEST_F(SpecHeader, MacrosAndGeometryComeFromOneRow) {
  write("#ifndef TILE\n#define TILE 1\n#endif\n__global__ void k(float* out, int) { out[0] = 1; }",
        R"toml(sizes = [64, 128]
           repeat = 3
           launches = [{ kernel = 'k', grid = 1, block = 1, arguments = ['out', 'i32(0)'] },
                       { kernel = 'k', grid = 'ceil(width / TILE) >> step', block = 'TILE + lap', arguments = ['out', 'i32(0)'], repeat = 2 }]
           macros.REAL = 'T'
           parameters.TILE = [1, 4, 8]
           buffers.out = { role = 'out', size = 1 })toml");
  tune("--size 64 --set TILE=4");
  tune("--size 128 --set TILE=8");
  json("export k -o k.h");
  const std::string body = R"(const Tuned tuned{{100}};
    std::printf("%d %d %zu %u %u %lld %lld %d", TILE, GTUNE_K_TILE, sizeof(REAL), tuned.grid(1, 1).x, tuned.block(1, 0, 2).x, tuned.repeats(1), tuned.laps(), choose({128}));)";
  EXPECT_EQ(output_of("#define TILE 77", body), "4 4 4 12 6 2 3 0");
  EXPECT_EQ(output_of("#define GTUNE_K_WINNER 1", body), "8 8 4 6 10 2 3 1");
}

TEST_F(SpecHeader, ASourceThatUsesItsWinnerIsStillGivenEachValue) {
  const std::string kernel = "\n__global__ void k(float* out) { out[0] = 1; }";
  write("#ifndef TILE\n#define TILE 1\n#endif" + kernel,
        "kernel = 'k'\nsizes = [1]\ngrid = 1\nblock = 1\narguments = ['out']\nparameters.TILE = [4, "
        "8]\nbuffers.out.role = 'out'");
  tune("--set TILE=4");
  std::filesystem::create_directory(folder() / "inc");
  json("export k -o inc/k.h");
  folder().write("inc/config.h", "#include \"k.h\"\n");
  const spec::Spec spec = spec::parse_spec(folder() / "k.toml", content_of(folder() / "k.toml"));
  for (const std::string use :
       {"#include \"inc/k.h\"\nconstexpr int kSeen = TILE;",
        "#include \"inc/config.h\"\nconstexpr int kSeen = TILE;",
        "#include \"inc/k.h\"\nconstexpr int kSeen{GTUNE_K_TILE};",
        "#include \"inc/config.h\"\nconstexpr int kSeen = GTUNE_K_TILE;",
        "#include \"inc/k.h\"\n#define TILE GTUNE_K_TILE\nconstexpr int kSeen = TILE;"}) {
    folder().write("k.cu", use + "\nstatic_assert(kSeen == 8, \"the winner overrules it\");" + kernel);
    const spec::ProgramSource source{spec, spec.program};
    EXPECT_TRUE(source.is_compiled_in(spec.parameters.at(0))) << use;
    EXPECT_EQ(errors_in(source.source(frame_of(spec, first_workload(spec), {{"TILE", 8}}))), "") << use;
  }
}

TEST_F(SpecHeader, ASourceThatReadsTunedIsStillGivenEachValue) {
  const std::string kernel = "\n__global__ void k(float* out, int items) { out[0] = 1; }";
  write(kernel,
        "kernel = 'k'\nsizes = [1]\ngrid = 1\nblock = 1\narguments = ['out', 'i32(items)']\nparameters.items "
        "= [4, 8]\n"
        "buffers.out.role = 'out'");
  tune("--set items=4");
  json("export k -o k.h");
  const spec::Spec spec = spec::parse_spec(folder() / "k.toml", content_of(folder() / "k.toml"));
  for (const std::string use :
       {"constexpr int kSeen{gtune::k::Tuned::items};",
        "#define STEP gtune::k::Tuned::items\nconstexpr int kSeen{STEP};",
        "#define TUNED(name) gtune::k::Tuned::name\nconstexpr int kSeen{TUNED(items)};"}) {
    folder().write("k.cu", "#include \"k.h\"\n" + use +
                               "\nstatic_assert(kSeen == 8, \"the winner overrules it\");" + kernel);
    const spec::ProgramSource source{spec, spec.program};
    EXPECT_EQ(errors_in(source.source(frame_of(spec, first_workload(spec), {{"items", 8}}))), "") << use;
  }
}

TEST_F(SpecHeader, GivesAnUnrollPragmaItsValueAndMayBeIncludedBesideTheKernel) {
  write(
      "#ifdef WITH_HOST_CODE\n#include \"k.h\"\n#endif\n__global__ void k(float* out) {\n#pragma unroll "
      "unrolling\n"
      "for (int i = 0; i < 8; ++i) out[i] = 1;\n}",
      "kernel = 'k'\nsizes = [8]\ngrid = 1\nblock = 1\narguments = ['out']\nparameters.unrolling = "
      "[2]\nbuffers.out.role = 'out'");
  tune("");
  json("export k -o k.h");
  EXPECT_EQ(sweep()["measured"], 0);
  if (std::string_view{GTUNE_NVCC}.empty()) GTEST_SKIP() << "needs nvcc";
  const ToolResult built = run_tool({GTUNE_NVCC, "-DWITH_HOST_CODE", "-ptx", "k.cu"}, folder().path());
  EXPECT_TRUE(built.succeeded) << built.output;
}

TEST_F(SpecHeader, NeverRunsAWinnerAtASizeThatItsTilesDoNotDivide) {
  copy_cases();
  std::filesystem::rename(folder() / "scale.toml", folder() / "k.toml");
  edit("k.toml", "4194304, 1000003", "8192");
  EXPECT_THAT(sweep("--memory device --set VEC=4")["notes"].dump(),
              testing::HasSubstr("width is a multiple of 4"));
  EXPECT_THAT(run("export k -o k.h").err, testing::HasSubstr("so the macros and Tuned have VEC=1"));
  const std::string body = R"(for (const long long width : {8192, 8189, 1000004, 1000003}) {
      if (!dispatch({width}, [](auto) { std::printf("%d", VEC); })) std::printf("-");
      std::printf("%d%d ", Config<0>{{width}}.fits(), Tuned{{width}}.grid().x > 0);
    })";
  EXPECT_EQ(output_of("", body), "111 101 111 101 ");
  EXPECT_EQ(output_of("#define GTUNE_K_WINNER 0", body), "411 -00 411 -00 ");
}

TEST_F(SpecHeader, ConstraintsNeitherHideASizeThatFailsNorCostASafeWinner) {
  copy_cases();
  const std::string spec = content_of(folder() / "scale.toml");
  const auto constrain = [&](const std::string& test) {
    folder().write("k.toml", spec + "[constraints]\nown = '" + test + "'\n");
  };
  const auto usable_at = [&](const std::string& widths) {
    json("export k.toml -o k.h");
    return output_of(
        "", "for (const int width : {" + widths +
                R"(}) { std::printf("%d", Config<0>{{width}}.grid().x > 0); } std::printf(" %d", VEC);)");
  };
  constrain("width >= 2000");
  tune("--size 2000 --set VEC=4");
  EXPECT_EQ(usable_at("2000, 2004, 2001, 1996"), "1100 1");
  constrain("width % 10 == 0");
  tune("--size 2000 --set VEC=4");
  EXPECT_EQ(usable_at("2000, 2020, 2010"), "110 1");
  constrain("width % VEC == 0");
  EXPECT_EQ(usable_at("2000, 2001"), "10 4");
  tune("--size 2000 --set VEC=4");
  EXPECT_EQ(usable_at("2000, 2004, 2001"), "110 4");
  constrain("True");
  EXPECT_EQ(usable_at("2000, 2004, 2001"), "110 1");
}

TEST_F(SpecHeader, AWinnerIsCheckedAtOtherSettingsAndDefaultsThatFailedNeverRun) {
  write(
      "template <class R, int STEP> __global__ void k(R* out, int passes) { *out = sizeof(R) == 8 ? -1 : "
      "passes / STEP * STEP; }\n"
      "template <class R> __global__ void plain(R* out, int passes) { *out = passes; }",
      "kernel = 'k<T, STEP>'\nsizes = [1]\nprecisions = ['f32', 'f64']\ngrid = 1\nblock = 1\narguments = "
      "['out', 'i32(passes)']\n"
      "settings.passes = 10\nparameters.STEP = [1, 2]\nbuffers.out.role = 'out'\nreference.kernel = "
      "'plain<T>'");
  tune("--set STEP=2");
  json("export k -o k.h");
  EXPECT_EQ(
      output_of(
          "",
          R"(std::printf("%d %d %d", choose({1, 1, 10}), choose({1, 1, 7}), choose<double>({1, 1, 10}));)"),
      "0 1 -1");
}

TEST_F(SpecHeader, AnElementThatHappensToStayAsItWasRestrictsNoSize) {
  write(
      "__global__ void k(float* mean, const float* in, int n) { for (int i = 0; i < n; ++i) mean[i] = "
      "(mean[i] + in[i]) / 2; }",
      "kernel = 'k'\nsizes = [256]\ngrid = 1\nblock = 1\narguments = ['mean', 'in', "
      "'i32(width)']\n"
      "buffers = { mean = { role = 'inout', range = [0, 1] }, in = { role = 'in', range = [0, 1] } }");
  EXPECT_THAT(sweep()["notes"].dump(), testing::Not(testing::HasSubstr("only if")));
}

TEST_F(SpecHeader, NeverRunsAWinnerWhereAnotherSweepSawItFail) {
  write("template <int MODE> __global__ void k(int* out, int n) { *out = MODE == 1 && n == 777 ? 0 : n; }",
        "kernel = 'k<MODE>'\nsizes = [64]\ngrid = 1\nblock = 1\narguments = ['out', "
        "'i32(width)']\nparameters.MODE = [0, 1]\n"
        "buffers.out = { role = 'out', type = 'i32', size = 1 }");
  tune("--set MODE=1");
  EXPECT_EQ(run("sweep k.toml --no-counters --memory device --set MODE=1 --size 777").status, 1);
  json("export k -o winners.json");
  json("export k.toml --db winners.json -o k.h");
  EXPECT_EQ(
      output_of(
          "",
          R"(for (const int width : {64, 777}) dispatch({width}, [](auto config) { std::printf("%d", config.MODE); });)"),
      "10");
}

TEST_F(SpecHeader, NeverRunsAWinnerAtAnotherValueOfATemplateArgument) {
  const std::string source = R"(
    template <int STEP, int N = 0> __global__ void k(int* out, int n) { *out = (N > 0 ? N : n) / STEP * STEP; }
    template <int N> __global__ void plain(int* out, int) { *out = N; })";
  // In each of these, STEP=4 is wrong at a width of 66, but a check there would need other code.
  for (const std::string kernels :
       {"kernel = 'k<STEP, width>'", "kernel = 'k<STEP>'\nreference.kernel = 'plain<width>'"}) {
    write(source, kernels + R"toml(
           sizes = [64]
           grid = 1
           block = 1
           arguments = ['out', 'i32(width)']
           parameters.STEP = [1, 4]
           buffers.out = { role = 'out', type = 'i32', size = 1 })toml");
    EXPECT_THAT(run("sweep k.toml --no-counters --memory device --set STEP=4").out,
                testing::HasSubstr("no other size can run with the same code and data"));
    EXPECT_THAT(run("export k -o k.h").err, testing::HasSubstr("A template argument depends on width"));
    EXPECT_EQ(output_of("", R"(for (const int width : {64, 66}) {
                                 dispatch({width}, [](auto config) { std::printf("%d", config.STEP); });
                                 std::printf("%u ", Config<0>{{width}}.grid().x);
                               })"),
              "41 10 ")
        << kernels;
  }
}

TEST_F(SpecHeader, AMacroThatTheSourceSetsItselfGetsAPatch) {
  write("#define TILE 1\n__global__ void k(float* out) { out[0] = 1 + 0 * TILE; }\n",
        "kernel = 'k'\nsizes = [1]\ngrid = 1\nblock = 1\narguments = ['out']\nparameters.TILE = [1, "
        "8]\nbuffers.out.role = 'out'");
  tune("--set TILE=8");
  const std::string program = "#define __global__\n#include \"k.cu\"";
  folder().write("patch.txt", run("export k -o k.h").err);
  EXPECT_THAT(output_of(program, ""), testing::HasSubstr("apply the patch that gtune export prints"));
  const ToolResult patched = run_tool({"patch", "-i", "patch.txt"}, folder().path());
  ASSERT_TRUE(patched.succeeded) << patched.output << content_of(folder() / "patch.txt");
  EXPECT_EQ(output_of(program, R"(std::printf("%d", TILE);)"), "8");
}

TEST_F(SpecHeader, AWinnerOfAnEarlierReleaseStillExportsWithANote) {
  copy_examples();
  folder().write("results.db", content_of(GTUNE_SCHEMA_3));
  const Transcript exported = run("export transpose.toml -o -");
  EXPECT_THAT(exported.out, testing::HasSubstr("GTUNE_TRANSPOSE_ROWS 4"));
  EXPECT_THAT(exported.err, testing::HasSubstr("An earlier gtune stored 1 winner"));
}

TEST_F(SpecHeader, ANameThatCppReservesGetsAnUnderscore) {
  write_modes("out[i] = in[i] + 0 * MODE;", "[0]", "name = 'register'");
  tune("");
  json("export register -o k.h");
  EXPECT_EQ(output_of("namespace gtune { namespace k {} }",
                      "std::printf(\"%d\", gtune::register_::kWinners[0].width > 0);"),
            "1");
}

TEST_F(SpecHeader, IsReproducibleAndBuildsWithTheExampleProgram) {
  copy_examples();
  json("sweep transpose.toml --no-counters --memory device --size 40x30 --budget 1");
  json("export transpose -o transpose_tuned.h");
  json("export transpose -o winners.json");
  EXPECT_EQ(run("export transpose.toml --db winners.json -o -").out,
            content_of(folder() / "transpose_tuned.h"));
  const ToolResult old = run_tool({GTUNE_CXX, "-std=c++11", "-Wall", "-Wextra", "-Wpedantic", "-Werror",
                                   "-fsyntax-only", "-xc++", "transpose_tuned.h"},
                                  folder().path());
  EXPECT_TRUE(old.succeeded) << old.output;
  if (std::string_view{GTUNE_NVCC}.empty()) GTEST_SKIP() << "needs nvcc";
  const ToolResult built = run_tool(
      {GTUNE_NVCC, "-Xcompiler=-Wall,-Wextra,-Werror", "-Werror=all-warnings", "-c", "transpose_main.cu"},
      folder().path());
  EXPECT_TRUE(built.succeeded) << built.output;
}

}  // namespace
}  // namespace gtune
