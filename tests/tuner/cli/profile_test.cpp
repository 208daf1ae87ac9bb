// `gtune profile` where there is no GPU: what passes through, what is refused, and the report of a stored
// run.
#include <csignal>

#include "db/store.hpp"
#include "tests/profiler/analysis/fake_program.hpp"
#include "tests/tuner/cli/without_gpu.hpp"

namespace gtune {
namespace {

using testing::HasSubstr;
using testing::Not;

class ProfileCommand : public WithoutGpu {
 protected:
  /// An emulated program that was killed, with hostile names.
  void store_profile() const {
    FakeProgram p;
    p.repeat(10, [&] {
      p.in_range("load\x1b[2J\xff", [&] { p.copy({true, 8'000'000, true}); });
      p.launch("void blur<3>(float*, int)", 100);
    });
    Profile profile{"./app", {0, 9}, p.trace()};
    profile.trace.processes[0].finished = false;
    profile.trace.lost_records = 17;
    Store store = Store::open_for_writing(database());
    store.save_peaks(profile.trace.gpus[0].device, FakeProgram::peaks());
    store.save_profile({.command = "gtune profile -- ./app"}, profile, {});
  }
};

TEST_F(ProfileCommand, SaysThatAProgramNeverUsedCuda) {
  EXPECT_EQ(succeed("profile --skip 0ms -- echo hello").out,
            "hello\nThe program never used CUDA, so there is nothing to profile.\n");
}

TEST_F(ProfileCommand, LeavesTheProgramItsStreamsItsFlagsAndItsStatus) {
  folder().write("in.txt", "a line\n");
  const Transcript transcript = run(
      R"(profile --json --output r.json -- sh -c 'cat; echo "$@" >&2; exit 7' sh --json -- 'a b' '[c,d]' '' <in.txt)");
  EXPECT_EQ(transcript.status, 7) << transcript;
  EXPECT_EQ(transcript.out, "a line\n");
  EXPECT_THAT(transcript.err, testing::StartsWith("--json -- a b [c,d] \n"));
  const Json report = Json::parse(content_of(folder() / "r.json"));
  EXPECT_EQ(report.at("exit_status"), 7);
  EXPECT_EQ(report.at("split"), nullptr);
  EXPECT_EQ(report.at("findings"), Json::array());
}

TEST_F(ProfileCommand, EndsByTheSignalThatKilledTheProgram) {
  const Transcript transcript = run("profile --json -- sh -c 'kill -TERM $$'");
  EXPECT_EQ(transcript.status, 128 + SIGTERM) << transcript;
  EXPECT_EQ(Json::parse(transcript.out).at("signal"), SIGTERM);
}

TEST_F(ProfileCommand, RefusesMistakesBeforeTheProgramRuns) {
  folder().write("notes.txt", "not a database, and long enough to be read as one");
  for (const auto& [flags, cause] :
       std::vector<std::pair<std::string, std::string>>{{"--skip soon", "'soon'"},
                                                        {"--duration 0", "--duration"},
                                                        {"--top 0", "--top"},
                                                        {"--counters --no-counters", "counters"},
                                                        {"--output nowhere/r.txt", "nowhere"},
                                                        {"--trace .", "folder"},
                                                        {"--trace -", "--trace"},
                                                        {"--output r.json --trace ./r.json", "twice"},
                                                        {"--output results.db", "twice"},
                                                        {"--db notes.txt", "notes.txt"}}) {
    const Transcript transcript = run("profile " + flags + " -- touch ran");
    EXPECT_EQ(transcript.status, 2) << transcript;
    EXPECT_THAT(transcript.err, HasSubstr(cause));
    EXPECT_FALSE(exists(folder() / "ran")) << flags;
  }
  EXPECT_THAT(run("profile -- ./absent").err, HasSubstr("./absent"));
  EXPECT_EQ(run("profile --").status, 2);
}

TEST_F(ProfileCommand, ReplacesOnlyItsOwnReportsAndTimelines) {
  for (const char* flags : {"", "--json", ""})
    succeed(std::string{"profile -o report --trace timeline "} + flags + " -- true");
  store_profile();
  for (const char* flags : {"", "--json"}) {
    folder().write("report", succeed(std::string{"explain 1 "} + flags).out);
    succeed("profile -o report -- true");
  }

  folder().write("app.py", "print(1)\n");
  for (const char* flags : {"-o app.py", "--trace app.py", "-o timeline", "--trace report"}) {
    EXPECT_EQ(run(std::string{"profile "} + flags + " -- touch ran").status, 2) << flags;
    EXPECT_FALSE(exists(folder() / "ran")) << flags;
  }
  EXPECT_EQ(content_of(folder() / "app.py"), "print(1)\n");

  EXPECT_EQ(run("profile -o a --trace b -- sh -c 'echo result | tee a >b'").status, 1);
  EXPECT_EQ(content_of(folder() / "a") + content_of(folder() / "b"), "result\nresult\n");
}

TEST_F(ProfileCommand, AStoredRunIsExplainedWithItsCaveats) {
  store_profile();
  const std::string text = succeed("explain 1").out;
  for (const char* part : {"killed by signal 9", "did not end normally", "17 records", "steady state",
                           "blur<3>\n", "pageable to device", "1. pageable-copies", "in range load"})
    EXPECT_THAT(text, HasSubstr(part));
  EXPECT_THAT(text, Not(HasSubstr("\x1b")));

  const Json report = json("explain 1");
  EXPECT_EQ(report.at("partial"), true);
  EXPECT_EQ(report.at("kernels").at(0).at("name"), "void blur<3>(float*, int)");
  EXPECT_EQ(report.at("copies").at(0).at("bytes"), 80'000'000);
  const Json& finding = report.at("findings").at(0);
  EXPECT_EQ(finding.at("id"), "pageable-copies");
  EXPECT_EQ(finding.at("gain_source"), "estimated");
  EXPECT_NEAR(finding.at("gain").get<double>(), 900.0 / 265, 0.2);
}

}  // namespace
}  // namespace gtune
