// What a night on a cluster brings: kills, crowds and full disks. docs/developer/testing.md gives the counts.
#include <list>
#include <random>
#include <thread>

#include "common/child.hpp"
#include "common/shell.hpp"
#include "db/store.hpp"
#include "tests/tuner/cli/without_gpu.hpp"

namespace gtune {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;
using testing::HasSubstr;

class Faults : public WithoutGpu {
 protected:
  static constexpr const char* kSweep = "sweep smooth --size 64x48,96x32 --precision u8,f32 --batch 1";

  [[nodiscard]] double seconds_of(const std::string& arguments) const {
    const auto start = Clock::now();
    succeed(arguments);
    return Seconds{Clock::now() - start}.count();
  }

  /// Runs the command until it has been killed this often, each time at a random moment of its usual span.
  template <class Check>
  void kill_often(int kills, const std::string& arguments, double span_s, const Check& check) {
    for (int turn = 0; kills > 0 && !HasFailure(); ++turn) {
      ASSERT_LT(turn, 2000) << "it keeps ending before it is killed";
      RunningCommand command = start(arguments);
      std::this_thread::sleep_for(Seconds{std::uniform_real_distribution{0.0, span_s}(random_)});
      const std::int64_t finished = stored_trials();
      command.kill_9();
      const Transcript transcript = command.wait();
      ASSERT_THAT(transcript.status, testing::AnyOf(0, 128 + 9)) << transcript;
      kills -= transcript.status != 0 ? 1 : 0;
      EXPECT_FALSE(command.leaves_orphans());
      EXPECT_GE(stored_trials(), finished);
      if (fs::exists(database())) {
        EXPECT_THAT(query("PRAGMA integrity_check"), ElementsAre("ok"));
      }
      check();
    }
  }

  [[nodiscard]] std::int64_t stored_trials() const {
    return fs::exists(database()) && count("sqlite_master WHERE name = 'trials'") > 0 ? count("trials") : 0;
  }

  /// With a limit on the size of files, which fails a write as a full disk does.
  [[nodiscard]] ToolResult with_room_for(std::uintmax_t bytes, const std::string& arguments) const {
    return run_tool({"sh", "-c",
                     "trap '' XFSZ; ulimit -f " + std::to_string(bytes / 512) +
                         "; CUDA_VISIBLE_DEVICES= GTUNE_DB=results.db \"$0\" " + arguments,
                     sibling_program("gtune")},
                    folder().path());
  }

 private:
  std::mt19937 random_{1};
};

TEST_F(Faults, ASweepThatIsKilled100TimesLosesNothingAndCompletes) {
  const double span_s = seconds_of(kSweep + std::string{" --db whole.db"});
  const std::string afresh = kSweep + std::string{" --fresh"};
  kill_often(100, afresh, span_s / 3, [&] {
    if (stored_trials() > 0) {
      EXPECT_EQ(count("trials WHERE status <> 'ok' OR id NOT IN (SELECT trial_id FROM samples)"), 0);
    }
  });
  EXPECT_EQ(json(afresh)["best"].size(), 4);
}

TEST_F(Faults, AnImportThatIsKilled50TimesAddsAllOrNothing) {
  const std::string import = "import " + shell_quoted(sibling_program("../share/gtune/recorded_h100.db"));
  const double span_s = seconds_of(import);
  const std::int64_t all = stored_trials();
  fs::remove(database());
  kill_often(50, import, span_s, [&] {
    EXPECT_THAT(stored_trials(), testing::AnyOf(0, all));
    if (stored_trials() == all) fs::remove(database());
  });
  succeed(import);
  EXPECT_EQ(stored_trials(), all);
}

TEST_F(Faults, AnExportThatIsKilled50TimesLeavesTheOldFileOrTheNew) {
  fs::create_directory(folder() / "out");
  const std::string command = "export conv --example -o out/trials.csv";
  const double span_s = seconds_of(command);
  const std::string whole = content_of(folder() / "out/trials.csv");
  succeed("export smooth --example -o out/trials.csv");
  const std::string old = content_of(folder() / "out/trials.csv");
  ASSERT_NE(old, whole);
  kill_often(50, command, span_s, [&] {
    for (const auto& file : fs::directory_iterator{folder() / "out"})
      EXPECT_TRUE(content_of(file) == whole || content_of(file) == old) << file;
    folder().write("out/trials.csv", old);
  });
}

TEST_F(Faults, EightSweepsAndAReaderShareADatabase) {
  std::list<User> users;
  std::vector<std::unique_ptr<RunningCommand>> sweeps;
  for (int width = 41; width <= 48; ++width) {
    sweeps.emplace_back(
        new RunningCommand{users.emplace_back("gtune", "CUDA_VISIBLE_DEVICES=")
                               .start("sweep smooth --precision u8,f32 --batch 1 --json --size " +
                                      std::to_string(width) + "x9 --db " + shell_quoted(database()))});
  }
  // As the viewer reads.
  TrialIndex index{"smooth"};
  std::int64_t measured = 0;
  for (const auto& sweep : sweeps) {
    while (!sweep->has_ended()) {
      if (fs::exists(database())) Store::open_for_reading(database()).update(index);
      std::this_thread::sleep_for(std::chrono::milliseconds{10});
    }
    const Transcript transcript = sweep->wait();
    ASSERT_EQ(transcript.status, 0) << transcript;
    measured += Json::parse(transcript.out)["measured"].get<std::int64_t>();
  }
  Store::open_for_reading(database()).update(index);
  EXPECT_EQ(std::ssize(index.trials), measured);
  EXPECT_EQ(count("winners"), 16);
  EXPECT_THAT(query("PRAGMA integrity_check"), ElementsAre("ok"));
}

TEST_F(Faults, AFullDiskIsNamedAndCostsNothingThatWasFinished) {
  succeed(kSmallSweep);
  const std::int64_t before = stored_trials();
  const std::string larger = "sweep smooth --size 8x8,9x9 --precision u8,f32 --batch 1";
  const ToolResult full = with_room_for(fs::file_size(database()) + 8192, larger);
  EXPECT_FALSE(full.succeeded);
  EXPECT_THAT(full.output, AllOf(HasSubstr("results.db"), HasSubstr("disk")));
  EXPECT_THAT(query("PRAGMA integrity_check"), ElementsAre("ok"));
  EXPECT_GE(stored_trials(), before);
  succeed(larger);

  succeed("export smooth --example -o smooth.h");
  const std::string old = content_of(folder() / "smooth.h");
  EXPECT_THAT(with_room_for(8192, "export smooth -o smooth.h").output, HasSubstr("cannot write 'smooth.h'"));
  EXPECT_TRUE(content_of(folder() / "smooth.h") == old);
}

TEST_F(Faults, ImportNamesTheCommandThatFinishesShardsAndRefusesWhatItCannotMerge) {
  const std::string sweep = "sweep smooth --size 40x24 --precision u8 --batch 1";
  succeed(sweep + " --shard 1/2 --db 1.db");
  succeed(sweep + " --shard 2/2 --db 2.db");
  const Json imported = json("import 1.db 2.db");
  EXPECT_THAT(imported["to_finish"], ElementsAre("gtune " + sweep + " --shard finish"));
  EXPECT_EQ(json("import 2.db 1.db")["added"], 0);
  EXPECT_EQ(json(sweep + " --shard finish")["best"].size(), 1);

  const std::string before = content_of(database());
  folder().write("cut.db", content_of(folder() / "1.db").substr(0, 20000));
  folder().write("empty.db", "");
  for (const char* file : {"results.db", "cut.db", "empty.db", "missing.db"}) {
    const Transcript refused = run(std::string{"import "} + file);
    EXPECT_EQ(refused.status, 2) << refused;
    EXPECT_THAT(refused.err, HasSubstr(file));
  }
  EXPECT_TRUE(content_of(database()) == before);
}

}  // namespace
}  // namespace gtune
