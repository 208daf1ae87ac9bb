#include "tests/tuner/cli/without_gpu.hpp"
#include "tests/tuner/support/noise.hpp"

namespace gtune {
namespace {

struct Mistake {
  const char* arguments;
  const char* cause;  ///< What the message must name.
};

const std::vector<Mistake> kMistakes{
    {"", "name a command"},
    {"optimise smooth", "'optimise'"},
    {"tune smooth", "the program comes after --"},
    {"sweep", "family"},
    {"sweep blur", "'blur'"},
    {"sweep smooth --fast", "--fast"},
    {"sweep smooth --cpu --gpu 0", "--gpu"},
    {"sweep smooth --gpu first", "'first'"},
    {"sweep smooth --size 1920", "'1920'"},
    {"sweep smooth --size 0x10", "0x10"},
    {"sweep smooth --size=-4x10", "-4x10"},
    {"sweep smooth --size 4294967297x1", "4294967297x1"},
    {"sweep smooth --size 1000000x1000000 --batch 1", "host memory"},
    {"sweep smooth --size '8\nx8'", "--size"},
    {"sweep smooth --precision f128", "'f128'"},
    {"sweep smooth --batch 0", "--batch"},
    {"sweep smooth --batch 1,,4", "--batch"},
    {"sweep smooth --batch 1099511627776", "2^40"},
    {"sweep smooth --memory shared", "'shared'"},
    {"sweep smooth --objective power", "'power'"},
    {"sweep smooth --objective energy", "on the CPU"},
    {"sweep smooth --strategy genetic", "'genetic'"},
    {"sweep smooth --budget 0", "--budget"},
    {"sweep smooth --budget soon", "'soon'"},
    {"sweep smooth --seed 1.5", "--seed"},
    {"sweep smooth --cache hot", "'hot'"},
    {"sweep smooth --cpu --cache cold", "--cache cold"},
    {"sweep smooth --max-error nan", "--max-error"},
    {"sweep smooth --max-latency 0ms", "--max-latency"},
    {"sweep smooth --max-memory lots", "--max-memory"},
    {"sweep smooth --timeout 0", "--timeout"},
    {"sweep smooth --set rounds", "NAME=VALUE"},
    {"sweep smooth --set rounds=-1", "rounds"},
    {"sweep smooth --set rounds=1 --set rounds=2", "twice"},
    {"sweep smooth --set colour=red", "'colour'"},
    {"sweep smooth --set variant=magic", "'magic'"},
    {"sweep smooth --set block_x=0", "block_x"},
    {"sweep smooth --set arithmetic=octave", "'octave'"},
    {"sweep smooth --set arithmetic=matlab --precision f32", "u8 only"},
    {"sweep smooth --cpu --set variant=plain", "nothing to measure"},
    {"sweep smooth --arch sm_90", "--dry-run"},
    {"sweep smooth --dry-run --gpu all", "for one GPU"},
    {"sweep smooth --dry-run --arch hopper", "'hopper'"},
    {"sweep smooth --dry-run --arch sm_13 --set variant=plain", "sm_13"},
    {"sweep smooth --input missing.png", "missing.png"},
    {"sweep smooth --input cut.png", "cut.png"},
    {"sweep smooth --input photo.png --size 8x8", "16x9"},
    {"sweep smooth --db ''", "--db"},
    {"sweep smooth --db notes.txt", "notes.txt"},
    {"sweep smooth --db notes.txt/results.db", "notes.txt"},
    {"sweep smooth --db .", "folder"},
    {"best blur", "'blur'"},
    {"best --db missing.db", "missing.db"},
    {"best --db notes.txt", "notes.txt"},
    {"list blur", "'blur'"},
    {"export smooth", "--output"},
    {"export smooth -o out.h --format xml", "'xml'"},
    {"export smooth -o out.h --db missing.db", "missing.db"},
    {"export smooth -o missing/out.h", "missing"},
    {"export smooth -o results.db", "results.db"},
    {"apply smooth missing.png -o out.png", "missing.png"},
    {"apply smooth notes.txt -o out.png", "notes.txt"},
    {"apply smooth cut.png -o out.png", "cut.png"},
    {"apply smooth photo.png -o out.gif", "out.gif"},
    {"apply smooth photo.png -o missing/out.png", "missing"},
    {"apply smooth photo.png -o out.png --set rounds=1,2", "one value"},
    {"apply smooth photo.png -o out.png --set block_x=32", "only settings"},
    {"apply smooth photo.png", "--output"},
    {"apply smooth photo.png photo.png -o out.png", "takes 1 input"},
    {"apply add photo.png -o out.png", "takes 2 input"},
    {"apply add photo.png floats.npy -o out.npy", "floats.npy is f32 16x9"},
    {"apply histogram floats.npy", "floats.npy is f32"},
    {"apply reduce photo.png -o out.png", "numbers"},
    {"apply conv photo.png -o out.png --set filter=ragged.csv", "line 2"},
    {"apply enhance photo.png -o out.png --set curve=missing.csv", "missing.csv"},
    {"apply enhance photo.png -o out.png --size 16x9", "raw frames"},
    {"apply enhance - -o -", "--size"},
    {"apply enhance - -o out.png --size 16x9", "standard output"},
    {"apply smooth - -o - --size 100000x100000", "limit"},
    {"apply add - -o - --size 16x9", "one input"},
    {"sweep conv --set filter=ragged.csv", "line 2"},
};

class BadInput : public WithoutGpu {
 protected:
  BadInput() {
    write_image(noise_image(16, 9, 1, ElementType::kU8), folder() / "photo.png");
    folder().write("cut.png", content_of(folder() / "photo.png").substr(0, 80));
    write_image(noise_image(16, 9, 1, ElementType::kF32), folder() / "floats.npy");
    folder().write("ragged.csv", "1,2,3\n4,5\n");
    folder().write("notes.txt", "Neither a picture nor a database.\n");
  }

  /// Leaves out the hidden ones, which hold the transcript.
  [[nodiscard]] std::map<std::string, std::string> files() const {
    std::map<std::string, std::string> contents;
    for (const auto& entry : std::filesystem::recursive_directory_iterator{folder().path()}) {
      const std::string file = entry.path().filename();
      if (!file.starts_with('.')) contents[file] = entry.is_directory() ? "" : content_of(entry);
    }
    return contents;
  }

  void expect_each_to_be_refused() const {
    const auto before = files();
    for (const auto& [arguments, cause] : kMistakes) {
      const Transcript transcript = run(arguments);
      SCOPED_TRACE(transcript);
      EXPECT_EQ(transcript.status, 2);
      EXPECT_EQ(transcript.out, "");
      EXPECT_THAT(transcript.err, AllOf(testing::MatchesRegex("gtune: [^\n]+\n"), testing::HasSubstr(cause)));
      ASSERT_TRUE(files() == before);
    }
  }
};

TEST_F(BadInput, GetsOneLineAndExit2AndCreatesNothing) { expect_each_to_be_refused(); }

TEST_F(BadInput, ChangesNothingThatIsStored) {
  succeed(kSmallSweep);
  expect_each_to_be_refused();
}

}  // namespace
}  // namespace gtune
