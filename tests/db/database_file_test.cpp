#include <SQLiteCpp/Database.h>
#include <linux/magic.h>
#include <sys/stat.h>

#include <csignal>
#include <thread>

#include "db/connection.hpp"
#include "tests/db/examples.hpp"
#include "tests/db/scratch.hpp"

namespace gtune {
namespace {

namespace fs = std::filesystem;
using testing::AllOf;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::SizeIs;

class DatabaseFile : public testing::Test {
 protected:
  void create_with_a_winner() {
    Store store = Store::open_for_writing(file);
    add_winner(store, example_trial());
  }

  void run_sql(const std::string& sql) {
    SQLite::Database{file.string(), SQLite::OPEN_READWRITE | SQLite::OPEN_CREATE}.exec(sql);
  }

  std::string write_refusal() {
    return refusal_of([&] { return Store::open_for_writing(file); });
  }
  std::string read_refusal() {
    return refusal_of([&] { return Store::open_for_reading(file).winners(); });
  }

  void expect_refused_untouched(const std::string& cause) {
    const std::string before = content_of(file);
    EXPECT_THAT(write_refusal(), AllOf(HasSubstr(file.string()), HasSubstr(cause)));
    EXPECT_THAT(read_refusal(), AllOf(HasSubstr(file.string()), HasSubstr(cause)));
    EXPECT_TRUE(content_of(file) == before);
    EXPECT_EQ(folder.entries(), 1);
  }

  ScratchFolder folder;
  fs::path file = folder / "results.db";
};
using DatabaseFileDeathTest = DatabaseFile;

TEST_F(DatabaseFile, ReadingCreatesNothing) {
  EXPECT_THAT(read_refusal(), HasSubstr("does not exist"));
  EXPECT_EQ(folder.entries(), 0);
}

TEST_F(DatabaseFile, AnEmptyFileIsANewDatabase) {
  write_file_atomically(file, "");
  EXPECT_THAT(Store::open_for_reading(file).winners(), IsEmpty());
  EXPECT_EQ(fs::file_size(file), 0);
  create_with_a_winner();
  EXPECT_THAT(Store::open_for_reading(file).winners(), SizeIs(1));
  EXPECT_EQ(folder.entries(), 1);
}

TEST_F(DatabaseFile, RefusesText) {
  for (const std::string& text : {std::string{"\n"}, std::string{"notes\n"}, std::string(5000, 'x')}) {
    write_file_atomically(file, text);
    expect_refused_untouched("not an SQLite file");
  }
}

TEST_F(DatabaseFile, RefusesAnotherProgramsDatabase) {
  run_sql("PRAGMA journal_mode = WAL; CREATE TABLE trials (patient)");
  expect_refused_untouched("another program");
}

TEST_F(DatabaseFile, RefusesANewerSchema) {
  create_with_a_winner();
  run_sql("PRAGMA user_version = 99");
  expect_refused_untouched("newer gtune (schema 99");
}

TEST_F(DatabaseFile, RefusesATruncatedFile) {
  create_with_a_winner();
  fs::resize_file(file, fs::file_size(file) / 2);
  expect_refused_untouched("damaged");
}

TEST_F(DatabaseFile, RefusesOverwrittenPages) {
  create_with_a_winner();
  std::string bytes = content_of(file);
  bytes.replace(bytes.rfind(example_trial().compiler) / 4096 * 4096, 4096, 4096, 'x');
  write_file_atomically(file, bytes);
  expect_refused_untouched("damaged");
}

TEST_F(DatabaseFile, NamesRowsThatWereEditedIntoNonsense) {
  for (const char* edit : {"UPDATE trials SET config = '{'", "UPDATE trials SET status = 'fine'",
                           "UPDATE trials SET config = '{}'", "DROP TABLE samples"}) {
    fs::remove(file);
    create_with_a_winner();
    run_sql(edit);
    EXPECT_THAT(read_refusal(), HasSubstr("damaged")) << edit;
  }
}

TEST_F(DatabaseFile, RefusesWhatIsNotAFile) {
  fs::create_directory(file);
  EXPECT_THAT(write_refusal(), HasSubstr("is a folder"));
  EXPECT_THAT(read_refusal(), HasSubstr("is a folder"));
  file = folder / "pipe";
  ASSERT_EQ(mkfifo(file.c_str(), 0600), 0);
  EXPECT_THAT(write_refusal(), HasSubstr("not a regular file"));
}

TEST_F(DatabaseFile, ReadsButDoesNotWriteInAReadOnlyFolder) {
  create_with_a_winner();
  fs::permissions(file, fs::perms{0444});
  const RestrictedFolder read_only{folder, fs::perms{0555}};
  EXPECT_THAT(Store::open_for_reading(file).winners(), SizeIs(1));
  EXPECT_THAT(write_refusal(), HasSubstr("Permission denied"));
  file = folder / "new.db";
  EXPECT_THAT(write_refusal(), HasSubstr("not writable"));
  file = folder / "new/new.db";
  EXPECT_THAT(write_refusal(), HasSubstr("cannot be created"));
}

TEST_F(DatabaseFile, WritersThatStartTogetherLoseNothing) {
  std::vector<std::jthread> writers;
  for (int writer = 0; writer < 4; ++writer) {
    writers.emplace_back([&] {
      Store store = Store::open_for_writing(file);
      for (int i = 0; i < 10; ++i) add_winner(store, example_trial());
    });
  }
  writers.clear();
  EXPECT_THAT(Store::open_for_reading(file).trials("smooth"), SizeIs(40));
}

TEST_F(DatabaseFileDeathTest, AKilledWriterKeepsItsTrialsAndIsResumed) {
  const auto sweep = [&] {
    Store store = Store::open_for_writing(file);
    store.add_trial(store.begin_run(example_run()), example_gpu(), example_trial());
    raise(SIGKILL);
  };
  EXPECT_EXIT(sweep(), testing::KilledBySignal(SIGKILL), "");
  EXPECT_THAT(Store::open_for_reading(file).trials("smooth"), SizeIs(1));
  Store store = Store::open_for_writing(file);
  const RunId second = store.begin_run(example_run());
  EXPECT_FALSE(store.find_trial(example_trial().key, second));
  EXPECT_TRUE(store.find_trial(example_trial().key, store.first_attempt(second)));
}

TEST_F(DatabaseFileDeathTest, AReaderUndoesAHalfWrittenCommit) {
  create_with_a_winner();
  const std::string before = content_of(file);
  const auto write_half = [&] {
    // A transaction that outgrows the cache reaches the file before its commit.
    SQLite::Database database{file.string(), SQLite::OPEN_READWRITE};
    database.exec(
        "PRAGMA cache_size = 2; BEGIN; DELETE FROM winners; UPDATE trials SET reason = zeroblob(1e6)");
    raise(SIGKILL);
  };
  EXPECT_EXIT(write_half(), testing::KilledBySignal(SIGKILL), "");
  ASSERT_FALSE(content_of(file) == before);
  EXPECT_EQ(Store::open_for_reading(file).winners().at(0).trial.result.reason, "");
}

TEST(Journal, TrustsTheLogOnlyWithAFixedSqliteOnALocalFilesystem) {
  for (const int fixed : {3'044'006, 3'050'007, 3'051'003, 3'052'000}) {
    EXPECT_TRUE(wal_is_safe(fixed, EXT4_SUPER_MAGIC)) << fixed;
    EXPECT_FALSE(wal_is_safe(fixed, NFS_SUPER_MAGIC)) << fixed;
  }
  for (const int racy : {3'040'001, 3'044'005, 3'045'001, 3'050'006, 3'051'002}) {
    EXPECT_FALSE(wal_is_safe(racy, EXT4_SUPER_MAGIC)) << racy;
  }
}

}  // namespace
}  // namespace gtune
