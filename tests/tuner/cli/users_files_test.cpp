// No command destroys a file of the user's, a winner in a winners file, or an edit in an exported folder.
#include <fmt/format.h>
#include <sys/stat.h>

#include <fstream>

#include "common/child.hpp"
#include "common/shell.hpp"
#include "db/location.hpp"
#include "db/winners_file.hpp"
#include "tests/tuner/cli/without_gpu.hpp"
#include "tests/tuner/support/noise.hpp"

namespace gtune {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;
using testing::SizeIs;

class UsersFiles : public WithoutGpu {
 protected:
  [[nodiscard]] std::string content(const std::string& file) const { return content_of(folder() / file); }

  void expect_refused(const std::string& arguments, const std::string& file) const {
    const std::string before = content(file);
    const Transcript transcript = run(arguments);
    EXPECT_EQ(transcript.status, 2) << transcript;
    EXPECT_TRUE(content(file) == before) << transcript;
  }

  /// A recorded winner, as if it were for this device and width and took this time.
  void write_winner(const std::string& file, const std::string& device, std::int64_t width,
                    double time_us = 10) const {
    Winner winner = read_winners(example_database(), "smooth").at(0);
    winner.device.name = device;
    winner.device.uuid = "GPU-1";
    winner.trial.key.clear();
    winner.trial.workload.size.set_length("width", width);
    winner.trial.result.timing.median_us = time_us;
    folder().write(file, winners_to_json({winner}));
  }

  [[nodiscard]] std::vector<Winner> winners_in(const std::string& file) const {
    return read_winners(folder() / file, std::nullopt);
  }
};

TEST_F(UsersFiles, ExportReplacesOnlyWhatItWroteInThatFormat) {
  write_winner("w.json", "A", 64);
  succeed(kSmallSweep);
  const std::vector<std::string> formats{"header", "csv", "json", "t4"};
  const auto command = [](const std::string& format, const std::string& file) {
    return fmt::format("export smooth --db w.json --format {} -o {}", format, file);
  };
  for (const std::string& format : formats) {
    folder().write(format, "");  // As mktemp leaves it.
    succeed(fmt::format("export smooth --format {0} -o {0}", format));
    const std::string first = content(format);
    succeed(command(format, format));
    EXPECT_NE(content(format), first) << format;
  }

  folder().write("main.cu", "// Uses smooth as tuned by gtune 0.5.1.\n#if 1\n#endif\n");
  folder().write("pasted.cu", content("header") + "int main() {}\n");
  folder().write("package.json", R"({"name": "mine"})");
  folder().write("noted.csv", content("csv").insert(content("csv").find('\n'), ",my notes"));
  folder().write("other_t4.json", R"({"schema_version": "1.0.0", "metadata": {"timeunit": "ms"}, "results":
      [{"configuration": {"batch": 1}, "times": {"compilation": 1, "runtimes": [1]}}]})");
  fs::create_symlink("main.cu", folder() / "link.h");
  for (const std::string& format : formats) {
    for (const std::string file : {"main.cu", "pasted.cu", "package.json", "noted.csv", "other_t4.json",
                                   "link.h", "results.db", "header", "csv", "json", "t4"}) {
      if (file != format) expect_refused(command(format, file), file);
    }
  }
}

TEST_F(UsersFiles, ExportReplacesItsFilesAsWindowsSavesThem) {
  write_winner("w.json", "A", 64);
  for (const std::string file : {"a.h", "a.csv", "a.json"}) {
    succeed("export smooth --db w.json -o " + file);
    const std::string original = content(file);
    std::string saved = "\xEF\xBB\xBF";
    for (const char c : original) saved += c == '\n' ? "\r\n" : std::string{c};
    folder().write(file, saved);
    succeed("export smooth --db w.json -o " + file);
    EXPECT_TRUE(content(file) == original) << file;
  }
}

TEST_F(UsersFiles, ExportWritesToPipesAndDescriptorsWithoutReadingThem) {
  write_winner("w.json", "A", 64);
  folder().write("log", "earlier\n");
  succeed("export smooth --db w.json --format json -o /dev/fd/3 3>>log");
  EXPECT_EQ(content("log"), "earlier\n" + content("w.json"));

  ASSERT_EQ(mkfifo((folder() / "pipe.json").c_str(), 0600), 0);
  RunningCommand exporter = start("export smooth --db w.json -o pipe.json");
  EXPECT_EQ(content("pipe.json"), content("w.json"));
  EXPECT_EQ(exporter.wait().status, 0);
}

TEST_F(UsersFiles, AWinnersFileKeepsOtherDevicesWorkloadsAndFamilies) {
  write_winner("committed.json", "A", 64);
  const std::string first = content("committed.json");
  write_winner("device.json", "B", 64);
  write_winner("size.json", "A", 128);
  write_winner("again.json", "A", 128, 20);
  for (const std::string file : {"device.json", "size.json", "again.json"})
    EXPECT_THAT(succeed("export smooth -o committed.json --db " + file).out, HasSubstr("Kept"));
  const std::size_t added = json("export add --example -o committed.json").at("rows");

  const std::vector<Winner> winners = winners_in("committed.json");
  ASSERT_THAT(winners, SizeIs(added + 3));
  EXPECT_EQ(winners_to_json({winners[added]}), first);
  EXPECT_EQ(winners[added + 1].trial.result.timing.median_us, 20);
  EXPECT_EQ(winners[added + 2].device.name, "B");

  folder().write("conflict.json", first + "=======\n");
  expect_refused("export add --example -o conflict.json", "conflict.json");
}

TEST_F(UsersFiles, ExportsAtTheSameTimeLoseNoWinner) {
  constexpr int kExports = 8;
  std::string script;
  for (int i = 1; i <= kExports; ++i) {
    write_winner(fmt::format("{}.json", i), "A", i);
    script += fmt::format("\"$0\" export smooth --db {}.json -o all.json & ", i);
  }
  RunningCommand exports{fmt::format("sh -c '{}wait' {}", script, shell_quoted(sibling_program("gtune"))),
                         folder().path()};
  EXPECT_EQ(exports.wait().err, "");
  EXPECT_THAT(winners_in("all.json"), SizeIs(kExports));
}

TEST_F(UsersFiles, ASecondExportOfAFolderKeepsEditsOrRefuses) {
  const std::string command = "export smooth --db w.json --format library -o lib";
  write_winner("w.json", "First GPU", 64);
  succeed(command);
  folder().write("lib/CMakeLists.txt", content("lib/CMakeLists.txt") + "# mine\n");

  for (const char* device : {"Second GPU", "Third GPU"}) {
    write_winner("w.json", device, 64);
    EXPECT_THAT(succeed(command).err, HasSubstr("Kept your edits to CMakeLists.txt."));
    EXPECT_THAT(content("lib/CMakeLists.txt"), testing::EndsWith("# mine\n"));
    EXPECT_THAT(content("lib/src/smooth_winners.hpp"), HasSubstr(device));
  }

  folder().write("lib/src/smooth_winners.hpp", content("lib/src/smooth_winners.hpp") + "// mine\n");
  write_winner("w.json", "Fourth GPU", 64);
  expect_refused(command, "lib/src/smooth_winners.hpp");
  fs::remove(folder() / "lib/src/smooth_winners.hpp");
  succeed(command);
}

TEST_F(UsersFiles, AFolderFromAnEarlierReleaseIsUpdatedAndItsChangedFilesAreSaved) {
  const std::string command = "export smooth --example --format mex -o mex";
  succeed(command);
  const std::string exported = content("mex/smooth_check.m");
  std::string names_alone;
  std::ifstream manifest{folder() / "mex/.gtune-mex"};
  for (std::string name, hash; manifest >> name >> hash;) names_alone += name + '\n';
  folder().write("mex/.gtune-mex", names_alone);
  folder().write("mex/smooth_check.m", "older, or edited");

  EXPECT_THAT(succeed(command).err, HasSubstr("the 1 file that changed went to 'mex/gtune-backup'"));

  EXPECT_EQ(content("mex/smooth_check.m"), exported);
  EXPECT_EQ(content("mex/gtune-backup/smooth_check.m.orig"), "older, or edited");
}

TEST_F(UsersFiles, ApplyOverwritesNoneOfItsInputsAndNoFileOfAnotherFormat) {
  for (const char* file : {"a.npy", "b.npy", "a.png"})
    write_image(noise_image(8, 8, 1, ElementType::kU8), folder() / file);
  fs::create_symlink("a.png", folder() / "soft.png");
  fs::create_hard_link(folder() / "a.png", folder() / "hard.png");
  folder().write("notes.txt", "Mine.\n");
  folder().write("notes.png", "Mine.\n");
  folder().write("frames.raw", "abcd");

  for (const std::string output : {"a.png", "./a.png", "soft.png", "hard.png"})
    expect_refused("apply smooth a.png -o " + output, "a.png");
  expect_refused("apply add a.npy b.npy -o b.npy", "b.npy");
  expect_refused("apply histogram a.npy -o a.npy", "a.npy");
  expect_refused("apply reduce a.npy >>a.npy", "a.npy");
  expect_refused("apply smooth - --size 2x2 <frames.raw 1<>frames.raw", "frames.raw");
  expect_refused("apply reduce a.npy -o notes.txt", "notes.txt");
  expect_refused("apply smooth a.png -o notes.png", "notes.png");
  for (const char* command :
       {"smooth a.png -o out.png", "smooth a.png -o out.npy", "histogram a.png -o out.csv"}) {
    for (int time = 0; time < 2; ++time) succeed(std::string{"apply "} + command);
  }
}

}  // namespace
}  // namespace gtune
