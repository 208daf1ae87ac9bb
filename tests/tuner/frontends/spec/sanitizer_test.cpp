// What a sweep makes of compute-sanitizer's verdicts, which a script plays.
#include "tests/tuner/frontends/spec/spec_user.hpp"

namespace gtune {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

class Sanitizing : public SpecUser {
 protected:
  Sanitizing() : SpecUser{"GTUNE_CUPTI_LIBRARY=/nonexistent GTUNE_COMPUTE_SANITIZER=sanitizer"} {
    write_modes(
        "__shared__ volatile int own[64]; own[threadIdx.x] = in[i]; out[i] = own[threadIdx.x] + 0 * MODE;",
        "[0, 1]");
  }

  /// The script runs the program, and then `ending`, in which $tool is the tool's name.
  void install(const std::string& ending) const {
    const auto script = folder().write("sanitizer", R"(#!/bin/sh
      tool=$2
      while [ "${1#--}" != "$1" ]; do shift 2; done
      echo '========= COMPUTE-SANITIZER'
      "$@"
      )" + ending + "\necho '========= ERROR SUMMARY: 0 errors'\n");
    std::filesystem::permissions(script, std::filesystem::perms::owner_all);
  }

  [[nodiscard]] std::string notes() const { return sweep("--memory device --set MODE=1")["notes"].dump(); }
};

TEST_F(Sanitizing, AWinnerThatPassesIsNotCheckedAgain) {
  install("echo $tool >> '" + (folder() / "calls").string() + "'");
  EXPECT_THAT(notes(), testing::Not(HasSubstr("not checked")));
  const std::string calls = content_of(folder() / "calls");
  EXPECT_THAT(calls, AllOf(HasSubstr("memcheck"), HasSubstr("racecheck")));
  EXPECT_EQ(sweep("--memory device --set MODE=1")["measured"], 0);
  EXPECT_EQ(content_of(folder() / "calls"), calls);
}

TEST_F(Sanitizing, AnErrorOfEitherToolCostsTheWin) {
  for (const auto& [tool, line] :
       {std::pair{"memcheck", "Invalid __global__ read of size 4 bytes"},
        std::pair{"racecheck", "Error: Race reported between Write access at k+0x70"}}) {
    std::filesystem::remove(database());
    install(std::string{"if [ $tool = "} + tool + " ]; then echo '========= " + line + "'; exit; fi");
    EXPECT_EQ(run("sweep k.toml --no-counters --memory device --set MODE=1").status, 1);
    EXPECT_THAT(failures(), testing::Contains(AllOf(HasSubstr("wrong-result"), HasSubstr(line))));
    EXPECT_EQ(count("winners"), 0);
  }
}

TEST_F(Sanitizing, ACheckThatRunsOutOfTimeIsRepeatedOnAFewBlocks) {
  const std::string mark = (folder() / "tried").string();
  install("if [ $tool = racecheck ]; then [ -e '" + mark + "' ] || { touch '" + mark + "'; sleep 35; }\n" +
          "echo '========= Error: Race reported between Write access at k+0x70'; exit; fi");
  EXPECT_EQ(run("sweep k.toml --no-counters --memory device --set MODE=1").status, 1);
  EXPECT_THAT(failures(), testing::Contains(HasSubstr("Race reported")));
  EXPECT_EQ(count("winners"), 0);
}

TEST_F(Sanitizing, AConfigurationThatCannotBeCheckedInTimeDoesNotWin) {
  install("if [ $tool = racecheck ]; then sleep 35; fi");
  const Transcript transcript = run("sweep k.toml --no-counters --memory device --set MODE=1");
  EXPECT_NE(transcript.status, 0);
  EXPECT_THAT(transcript.err, HasSubstr("cannot be checked by racecheck"));
  EXPECT_EQ(count("winners"), 0);
  EXPECT_THAT(failures(), IsEmpty());
}

TEST_F(Sanitizing, TheSummarySaysWhatWasNotChecked) {
  EXPECT_THAT(notes(),
              HasSubstr("not checked by memcheck and racecheck: compute-sanitizer is not installed"));
  install("exit 1");
  EXPECT_THAT(notes(), HasSubstr("compute-sanitizer failed"));
  EXPECT_THAT(failures(), IsEmpty());
  EXPECT_THAT(query("SELECT config ->> 'MODE' FROM v_winners"), ElementsAre("1"));
}

}  // namespace
}  // namespace gtune
