#include "common/files.hpp"

#include <sys/stat.h>

#include <cstdio>
#include <future>

#include "tests/db/scratch.hpp"

namespace gtune {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;

class Files : public testing::Test {
 protected:
  static std::string write_refusal(const fs::path& file) {
    return refusal_of([&] { write_file_atomically(file, "new"); });
  }

  ScratchFolder folder;
};

TEST_F(Files, ReplacingKeepsPermissionsAndLeavesNothingBehind) {
  const fs::path file = folder.write("a", "the old content");
  fs::permissions(file, fs::perms{0640});
  fs::create_hard_link(file, folder / "old");
  write_file_atomically(file, "new");
  EXPECT_EQ(content_of(file), "new");
  EXPECT_EQ(content_of(folder / "old"), "the old content");
  EXPECT_EQ(fs::status(file).permissions(), fs::perms{0640});
  EXPECT_EQ(folder.entries(), 2);
}

TEST_F(Files, WritesThroughALinkWhoseTargetIsNotThereYet) {
  fs::create_symlink("target", folder / "link");
  write_file_atomically(folder / "link", "new");
  EXPECT_TRUE(fs::is_symlink(folder / "link"));
  EXPECT_EQ(content_of(folder / "target"), "new");
}

TEST_F(Files, WritesAndReadsAPipe) {
  const fs::path pipe = folder / "pipe";
  ASSERT_EQ(mkfifo(pipe.c_str(), 0600), 0);
  const std::string content(200'000, 'x');
  auto received = std::async(std::launch::async, [&] { return content_of(pipe); });
  write_file_atomically(pipe, content);
  EXPECT_EQ(received.get(), content);
  EXPECT_TRUE(fs::is_fifo(pipe));
}

TEST_F(Files, AppendsToRedirectedStandardOutput) {
  testing::internal::CaptureStdout();
  write_file_atomically("/dev/stdout", "one ");
  write_file_atomically("/dev/stdout", "two");
  EXPECT_EQ(testing::internal::GetCapturedStdout(), "one two");
}

TEST_F(Files, NamesWhyItCannotWrite) {
  fs::create_symlink("loop", folder / "loop");
  EXPECT_THAT(write_refusal(folder / "no/a"), HasSubstr("/no' does not exist"));
  EXPECT_THAT(write_refusal(folder.path()), HasSubstr("is a folder"));
  EXPECT_THAT(write_refusal(folder / "loop"), HasSubstr("form a loop"));
  EXPECT_THAT(write_refusal(folder.write("file", "") / "a"), HasSubstr("Not a directory"));
  EXPECT_THAT(write_refusal(""), HasSubstr("empty"));
  const RestrictedFolder read_only{folder, fs::perms{0555}};
  EXPECT_THAT(write_refusal(folder / "a"), HasSubstr("is not writable"));
}

TEST_F(Files, DoesNotReplaceAReadOnlyFile) {
  const fs::path file = folder.write("a", "old");
  fs::permissions(file, fs::perms{0444});
  const RestrictedFolder writable{folder, fs::perms{0777}};
  EXPECT_THAT(write_refusal(file), HasSubstr("Permission denied"));
  EXPECT_EQ(content_of(file), "old");
}

TEST_F(Files, NamesWhyItCannotRead) {
  EXPECT_EQ(read_file(folder.write("a", "12345"), 5), "12345");
  EXPECT_THAT(refusal_of([&] { return read_file(folder / "a", 4); }), HasSubstr("limit of 4 bytes"));
  EXPECT_THAT(refusal_of([&] { return read_file("/dev/zero", 1U << 20U); }), HasSubstr("limit of 1 MiB"));
  EXPECT_THAT(refusal_of([&] { return content_of(folder / "b"); }), HasSubstr("No such file"));
  EXPECT_THAT(refusal_of([&] { return content_of(folder.path()); }), HasSubstr("Is a directory"));
}

}  // namespace
}  // namespace gtune
