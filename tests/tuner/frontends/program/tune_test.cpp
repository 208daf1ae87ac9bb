// `gtune tune` with real builds, and a fake program whose times and results follow rules.
#include <fmt/core.h>

#include "tests/tuner/frontends/program/tuned_project.hpp"
#include "tests/tuner/support/user.hpp"

namespace gtune::program {
namespace {

namespace fs = std::filesystem;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

/// Emptying either kernel changes the result.
constexpr const char* kNeedsKernels =
    R"({"text": "in, int n) { if", "result": "empty"}, {"text": "data, int n) { if", "result": "empty"})";
/// With a faster patch, the whole program is never slower by chance.
constexpr const char* kRestrictHelps =
    R"({"text": "", "sleep_ms": 30}, {"text": "__restrict__ in", "factor": 0.5, "sleep_ms": 0})";

class Tune : public testing::Test, public User {
 protected:
  Tune() : User{"emulated/gtune", "GTUNE_COMPUTE_SANITIZER=sanitizer GTUNE_SHARE_CARD=1"} {
    folder().write("app.cu", source_);
    // An option that only prints nvcc's steps keeps the builds quick.
    folder().write("Makefile", fmt::format("built: app.cu\n\t{} -dryrun $(FLAGS) app.cu\n\tcp app.cu built\n",
                                           nvcc_path()));
    fs::create_symlink(sibling_program("fake-cuda-program"), folder() / "app");
  }

  void set_rules(const std::string& rules) const {
    folder().write("rules", fmt::format("[{}, {}]", kNeedsKernels, rules));
  }
  Json tune(const std::string& flags = "") const {
    return json_of("tune --json -j 2 " + flags + " -- ./app built rules");
  }

  Json json_of(const std::string& arguments) const {
    const Transcript transcript = run(arguments);
    EXPECT_EQ(transcript.status, 0) << transcript;
    return Json::parse(transcript.out);
  }

  std::string refusal(const std::string& flags) const {
    const Transcript transcript = run("tune " + flags + " -- ./app built rules");
    EXPECT_EQ(transcript.status, 2) << transcript;
    return transcript.err;
  }

  std::string patched() const {
    const ToolResult result = run_tool({"sh", "-c", "patch --binary -p1 < app.patch"}, folder().path());
    EXPECT_TRUE(result.succeeded) << result.output;
    return content_of(folder() / "app.cu");
  }

  /// It reports a race in a program that holds this text.
  void install_sanitizer(const std::string& text) const {
    folder().write("sanitizer", fmt::format(R"(#!/bin/sh
      while [ "$1" != --log-file ]; do case $1 in kne=*) kernel=$1;; esac; shift; done
      if [ $kernel = kne=scale ] && grep -q '{}' built; then echo '========= Invalid read'; fi > "$2"
      echo '========= ERROR SUMMARY: 0 errors' >> "$2")",
                                            text));
    fs::permissions(folder() / "sanitizer", fs::perms::owner_all);
  }

  const std::string source_ = content_of(GTUNE_TUNED_PROGRAMS "/two_kernels.cu");
};

TEST_F(Tune, WritesTheSmallestPatchWithTheSpeedupAndLeavesTheProjectAlone) {
  set_rules(std::string{kRestrictHelps} + R"json(,
    {"text": "BLOCK 512", "factor": 0.8}, {"text": "BLOCK 128", "factor": 0.1, "result": "wrong"},
    {"text": "BLOCK 1024", "factor": 0.1, "failed_calls": 1}, {"text": "BLOCK 64", "factor": 0.1, "prints": "FAIL"},
    {"text": "unroll 8", "kernel": 1, "factor": 0.5}, {"text": "== 1048576", "factor": 0.999})json");
  const Transcript transcript = run("tune -j 2 -- ./app built rules");
  ASSERT_EQ(transcript.status, 0) << transcript;
  EXPECT_THAT(transcript.err, HasSubstr("will be built and run many times"));
  EXPECT_THAT(transcript.out,
              AllOf(testing::StartsWith("Most of the time is not in kernels"), HasSubstr("2.44x"),
                    HasSubstr("Changes: BLOCK=512 scale_restrict=1 shift_unroll=8\n"),
                    HasSubstr("Assumes: The pointers that scale"), HasSubstr("not installed")));
  EXPECT_EQ(content_of(folder() / "app.cu"), source_);
  EXPECT_FALSE(fs::exists(folder() / "built") || fs::exists(folder() / "result.txt"));
  EXPECT_THAT(patched(), AllOf(HasSubstr("#define BLOCK 512\n"), HasSubstr("float* __restrict__ out"),
                               HasSubstr("  #pragma unroll 8\n  for"), Not(HasSubstr("tuned_"))));
  EXPECT_THAT(
      query(
          "SELECT DISTINCT config ->> 'BLOCK', status, reason FROM v_trials WHERE status <> 'ok' ORDER BY 1"),
      ElementsAre("64|wrong-result|it prints other words", "128|wrong-result|download 1 (4 B) differs",
                  "1024|crashed|a launch failed"));

  EXPECT_EQ(json("best app_program")["best"][0]["config"]["BLOCK"], 512);
  EXPECT_THAT(run("explain app_program --baseline").out, HasSubstr("BLOCK"));
  EXPECT_THAT(run("export app_program -o tuned.h").err, HasSubstr("writes a patch and no header"));
}

TEST_F(Tune, WithoutASpeedupThereIsNoPatchAndASecondRunReusesTheTrials) {
  set_rules(R"({"text": "__restrict__ in", "factor": 0.99})");
  const Json first = tune("--budget 12");
  EXPECT_THAT(first["reason"], HasSubstr("No change saves 3%"));
  EXPECT_FALSE(fs::exists(folder() / "app.patch"));
  EXPECT_EQ(first["reused"], 0);
  EXPECT_EQ(tune("--budget 12")["reused"], first["trials"]);
  EXPECT_EQ(tune("--budget 12 --fresh")["reused"], 0);
  folder().write("app.cu", source_ + "// changed\n");
  EXPECT_EQ(tune("--budget 12")["reused"], 0);
}

TEST_F(Tune, AKernelWhoseResultsAreNotSeenIsLeftAloneUnlessACheckSeesThem) {
  folder().write("rules", fmt::format(R"([{}, {{"text": "in, int n) {{ if", "prints": "PASS in 9 ms"}}])",
                                      kRestrictHelps));
  const Json report = tune("--budget 12");
  EXPECT_TRUE(report["patch"].is_null());
  EXPECT_THAT(report["notes"].dump(),
              HasSubstr("scale is not tuned, because the program's downloads are the same"));
  EXPECT_EQ(tune("--budget 12 --check 'grep -q 1.5'")["patch"]["changes"], Json({{"scale_restrict", 1}}));
}

TEST_F(Tune, TheUsersCheckReplacesTheComparisonOfDownloads) {
  set_rules(std::string{kRestrictHelps} +
            R"(, {"text": "BLOCK 512", "factor": 0.5, "result": "right too", "sleep_ms": 0},
                                              {"text": "__restrict__ in", "result": "wrong"})");
  EXPECT_EQ(tune("--budget 12 --check 'grep -q right result.txt'")["patch"]["changes"],
            Json({{"BLOCK", 512}}));
  EXPECT_THAT(refusal("--check false"), HasSubstr("on the original program, the check exited with status 1"));
}

TEST_F(Tune, ASumThatVariesMayDifferAsMuchAsItDoesInTheOriginal) {
  folder().write("rules",
                 fmt::format(R"([{{"text": "", "sum": 1}}, {}, {{"text": "in, int n) {{ if", "sum": 0}},
                                          {{"text": "BLOCK 512", "factor": 0.1, "sum": 1.0001}}])",
                             kRestrictHelps));
  const Json patch = tune("--budget 12")["patch"];
  EXPECT_EQ(patch["changes"], Json({{"scale_restrict", 1}}));
  EXPECT_THAT(patch["checks"].dump(), HasSubstr("within the scatter"));
}

TEST_F(Tune, APatchMustBeRightAndNoSlowerOnEveryCommandLine) {
  set_rules(kRestrictHelps);
  for (const char* effect : {R"("result": "wrong")", R"("factor": 1.2)", R"("status": 1)"}) {
    folder().write("other rules",
                   fmt::format(R"([{}, {{"text": "__restrict__ in", {}}}])", kNeedsKernels, effect));
    EXPECT_TRUE(tune("--budget 12 --fresh --also './app built \"other rules\"'")["patch"].is_null())
        << effect;
  }
}

TEST_F(Tune, ACommandLineThatRunsNoRebuiltProgramIsRefused) {
  set_rules(kRestrictHelps);
  folder().write("stale", source_);
  EXPECT_THAT(refusal("--budget 8 --also 'N=1 ./app stale rules < rules'"), HasSubstr("so it tests nothing"));
}

TEST_F(Tune, AControlThatDoesNotBuildProvesNothing) {
  set_rules(kRestrictHelps);
  const Json report = tune(R"(--budget 12 --build 'make && ! grep -q "0) return" built')");
  EXPECT_TRUE(report["patch"].is_null());
  EXPECT_THAT(report["notes"].dump(), HasSubstr("emptied to test the check"));
}

TEST_F(Tune, EveryValueOfTheUsersIsTriedWhateverTheBudget) {
  set_rules(R"({"text": "", "sleep_ms": 30}, {"text": "ROUNDS 19", "factor": 0.5, "sleep_ms": 0})");
  EXPECT_EQ(
      tune("--budget 4 --set BLOCK=32,64,96 --set ROUNDS=11,12,13,14,15,16,17,18,19")["patch"]["changes"],
      Json({{"ROUNDS", 19}}));
}

TEST_F(Tune, FasterKernelsInASlowerProgramGiveNoPatch) {
  set_rules(R"({"text": "__restrict__ in", "factor": 0.5, "sleep_ms": 400})");
  EXPECT_THAT(tune("--budget 12")["reason"], HasSubstr("the whole program is slower"));
}

TEST_F(Tune, PointersThatAliasAreNotRestricted) {
  set_rules(std::string{kRestrictHelps} + R"(, {"text": "", "aliases": true})");
  EXPECT_TRUE(tune("--budget 12")["patch"].is_null());
}

TEST_F(Tune, APatchThatFailsTheSanitizerGivesWayToTheNext) {
  set_rules(std::string{kRestrictHelps} + R"(, {"text": "BLOCK 512", "factor": 0.8, "sleep_ms": 0})");
  install_sanitizer("__restrict__ in");
  const Json patch = tune("--budget 12")["patch"];
  EXPECT_EQ(patch["changes"], Json({{"BLOCK", 512}}));
  EXPECT_THAT(patch["checks"].dump(), HasSubstr("finds no fault"));
  install_sanitizer("scale");
  EXPECT_THAT(tune("--budget 12")["notes"].dump(),
              HasSubstr("scale is not tuned, because for the original code"));
}

TEST_F(Tune, SetTriesTheUsersValuesAlsoForAMacroOfTheBuild) {
  set_rules(R"({"text": "", "sleep_ms": 30}, {"text": "ROUNDS 7", "factor": 0.5, "sleep_ms": 0})");
  EXPECT_EQ(tune("--budget 12 --set ROUNDS=5,7")["patch"]["changes"], Json({{"ROUNDS", 7}}));
  EXPECT_EQ(tune("--budget 12 --set ROUNDS=5,7 --build 'make FLAGS=-DROUNDS=4'")["patch"]["changes"],
            Json({{"ROUNDS", 7}}));
  EXPECT_THAT(patched(), testing::StartsWith("#undef ROUNDS\n#define ROUNDS 7\n"));
  EXPECT_THAT(refusal("--set ROUND=5"), HasSubstr("ROUND, which the CUDA sources of the build do not use"));
  EXPECT_THAT(refusal("--set 'ROUNDS=1;exit(0)'"), HasSubstr("a number or a name"));
}

TEST_F(Tune, AFileFromWindowsKeepsItsMarkAndItsLineEnds) {
  std::string text = "\xef\xbb\xbf// caf\xe9\r\n";
  for (const char letter : source_) text += letter == '\n' ? "\r\n" : std::string(1, letter);
  folder().write("app.cu", text);
  set_rules(R"({"text": "", "sleep_ms": 30}, {"text": "tuned_part", "factor": 0.5, "sleep_ms": 0})");
  tune("--budget 12");
  EXPECT_THAT(patched(), AllOf(testing::StartsWith("\xef\xbb\xbf"), HasSubstr("tuned_part"),
                               Not(testing::ContainsRegex("[^\r]\n"))));
  EXPECT_TRUE(run_tool({nvcc_path(), "-c", "app.cu"}, folder().path()).succeeded);
}

TEST_F(Tune, ACmakeBuildIsMadeInTheCopy) {
  set_rules(kRestrictHelps);
  folder().write("CMakeLists.txt", fmt::format(R"(cmake_minimum_required(VERSION 3.20)
    project(app NONE)
    set(source ${{CMAKE_SOURCE_DIR}}/app.cu)
    add_custom_command(OUTPUT built COMMAND {} -dryrun ${{source}} COMMAND cp ${{source}} built DEPENDS ${{source}})
    add_custom_target(app ALL DEPENDS built))",
                                               nvcc_path()));
  for (const char* generator : {"Ninja", "Unix Makefiles"}) {
    fs::remove_all(folder() / "out");
    ASSERT_TRUE(
        run_tool({"sh", "-c", R"(cmake -B out -G "$0" && cmake --build out && cp -P app out)", generator},
                 folder().path())
            .succeeded);
    const auto built_at = fs::last_write_time(folder() / "out/built");
    EXPECT_EQ(json_of("tune --json -j 2 --budget 12 -- out/app out/built rules")["patch"]["changes"],
              Json({{"scale_restrict", 1}}));
    EXPECT_EQ(fs::last_write_time(folder() / "out/built"), built_at) << generator;
  }
}

TEST_F(Tune, CompileCommandsAloneAreEnoughToBuild) {
  set_rules(kRestrictHelps);
  fs::remove(folder() / "Makefile");
  EXPECT_THAT(refusal(""), HasSubstr("say how the program is built"));
  const auto entry = [&](const std::string& command) {
    return Json{{"directory", folder().path()}, {"file", "app.cu"}, {"command", command}};
  };
  folder().write("compile_commands.json",
                 Json{entry(nvcc_path() + " -dryrun app.cu"), entry("cp app.cu built")}.dump());
  EXPECT_TRUE(tune("--budget 12 --compile-commands compile_commands.json")["patch"].is_object());
}

TEST_F(Tune, BadInputIsRefusedWithItsCause) {
  set_rules(kRestrictHelps);
  EXPECT_THAT(refusal("--build 'echo x.cu: error: no such thing; exit 3'"),
              HasSubstr("status 3: x.cu: error: no such thing"));
  EXPECT_THAT(refusal("--build 'cp app.cu built'"), HasSubstr("ran nvcc on no source"));
  folder().write("own.o", "");
  // The copy's commands cannot see a path that is put together from parts.
  const std::string parts = fmt::format("{}/\"\"{}/own.o", folder().path().parent_path().string(),
                                        folder().path().filename().string());
  EXPECT_THAT(refusal("--build 'make && touch " + parts + "'"),
              HasSubstr("own.o: the build in the copy has rebuilt"));
  EXPECT_THAT(refusal("--also ./missing"), HasSubstr("not found"));
  EXPECT_THAT(refusal("-o app.cu"), HasSubstr("is not a patch"));
  EXPECT_EQ(content_of(folder() / "app.cu"), source_);
}

TEST_F(Tune, CtrlCEndsEverythingAndTheSameCommandResumes) {
  set_rules(R"({"text": "", "sleep_ms": 100})");
  RunningCommand tuning = start("tune --json -j 2 --budget 20 -- ./app built rules");
  await_trials(tuning, 2);
  tuning.press_ctrl_c();
  EXPECT_EQ(tuning.wait().status, 130);
  EXPECT_FALSE(tuning.leaves_orphans());
  EXPECT_GE(tune("--budget 20")["reused"], 2);
}

}  // namespace
}  // namespace gtune::program
