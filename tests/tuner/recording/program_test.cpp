#include "tuner/profile/program.hpp"

#include <fcntl.h>

#include <csignal>

#include "tests/db/scratch.hpp"

namespace gtune {
namespace {

using testing::ExitedWithCode;
using testing::HasSubstr;

ProgramRun shell(const std::string& script) { return {.command = {"sh", "-c", script}}; }

/// What changes its process's streams or group runs in a fresh one.
class ProgramInOwnProcess : public testing::Test {
 protected:
  void SetUp() override { GTEST_FLAG_SET(death_test_style, "threadsafe"); }

  /// Exits with the number of signals that the program got. `target` is $PPID or 0, the group.
  [[noreturn]] static void count_deliveries(const std::string& signal, const std::string& target) {
    setsid();
    for (const int ignorable : {SIGINT, SIGHUP}) std::signal(ignorable, SIG_DFL);
    std::_Exit(
        run_program(shell("n=0; trap 'n=$((n+1))' " + signal + "; kill -" + signal + " " + target +
                          "; for i in $(seq 500); do [ $n = 0 ] && sleep 0.01; done; sleep 0.1; exit $n"))
            .exit_status);
  }

  /// Runs a program that echoes a line of its input, and then, quietly, one that exits with it or with 9.
  [[noreturn]] static void read_twice(int input) {
    dup2(input, STDIN_FILENO);
    run_program(shell("read line; echo first $line >&2"));
    ProgramRun again = shell("echo second >&2; read line || exit 9; exit $line");
    again.quiet = true;
    std::_Exit(run_program(again).exit_status);
  }

  static int file_read_up_to_its_second_line() {
    const ScratchFolder folder;
    const int file = open(folder.write("input", "3\n4\n5\n").c_str(), O_RDONLY);
    lseek(file, 2, SEEK_SET);
    return file;
  }

  static int open_pipe() {
    std::array<int, 2> ends{};
    return pipe(ends.data()) == 0 && write(ends[1], "4\n5\n", 4) == 4 ? ends[0] : -1;
  }
};

TEST(Program, TellsHowItEnded) {
  const Ending exited = run_program(shell("exit 7"));
  EXPECT_EQ(exited.exit_status, 7);
  EXPECT_EQ(exited.signal, 0);
  const Ending killed = run_program(shell("kill -TERM $$"));
  EXPECT_EQ(killed.exit_status, 128 + SIGTERM);
  EXPECT_EQ(killed.signal, SIGTERM);
}

TEST(Program, AddedVariablesReplaceInheritedOnes) {
  setenv("GTUNE_TEST_A", "1", /*replace=*/1);
  setenv("GTUNE_TEST_AB", "2", /*replace=*/1);
  ProgramRun run = shell("exit $GTUNE_TEST_A$GTUNE_TEST_AB");
  run.environment = {"GTUNE_TEST_A=3"};
  EXPECT_EQ(run_program(run).exit_status, 32);
}

TEST(Program, OneThatCannotRunIsRefusedByName) {
  const ScratchFolder folder;
  const std::string text = folder.write("notes", "no program");
  EXPECT_THAT(refusal_of([] { return run_program({.command = {"no-such-program"}}); }),
              HasSubstr("'no-such-program': No such file"));
  EXPECT_THAT(refusal_of([&] { return run_program({.command = {text}}); }),
              HasSubstr("notes': Permission denied"));
}

TEST_F(ProgramInOwnProcess, ASignalReachesItOnceWhereverItWasSent) {
  for (const char* signal : {"INT", "TERM", "HUP", "USR1"}) {
    EXPECT_EXIT(count_deliveries(signal, "$PPID"), ExitedWithCode(1), "") << signal;
    EXPECT_EXIT(count_deliveries(signal, "0"), ExitedWithCode(1), "") << signal;
  }
}

TEST_F(ProgramInOwnProcess, AQuietRunReadsAFileAgainAndNoPipe) {
  EXPECT_EXIT(read_twice(file_read_up_to_its_second_line()), ExitedWithCode(4), "^first 4\n$");
  EXPECT_EXIT(read_twice(open_pipe()), ExitedWithCode(9), "^first 4\n$");
}

}  // namespace
}  // namespace gtune
