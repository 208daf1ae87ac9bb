// apply on two inputs, with numbers as the result, and as a filter of raw frames.
#include <fmt/format.h>
#include <sys/stat.h>

#include <fstream>

#include "common/text.hpp"
#include "tests/tuner/cli/apply_user.hpp"
#include "tests/tuner/support/noise.hpp"
#include "tuner/images/npy_header.hpp"

namespace gtune {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::StartsWith;

TEST_F(Apply, AddsTwoFiles) {
  save("a.npy", ElementType::kU8, {1, 200, 30});
  save("b.npy", ElementType::kU8, {4, 100, 5});

  succeed("apply add a.npy b.npy -o c.npy");

  EXPECT_THAT(values_in("c.npy"), ElementsAre(5, 255, 35));
  EXPECT_THAT(content_of(folder() / "c.npy"), HasSubstr("'shape': (3,)"));
}

TEST_F(Apply, ConvolvesWithAFilterFromAFileOrTheCommandLine) {
  save("row.npy", ElementType::kF64, {1, 2, 3, 4});
  folder().write("filter.csv",
                 "\xef\xbb\xbf"
                 "1,10\r\n\r\n");

  for (const char* filter : {"filter.csv", "'[1,10]'"}) {
    succeed(fmt::format("apply conv row.npy -o out.npy --set filter={}", filter));
    EXPECT_THAT(values_in("out.npy"), ElementsAre(12, 23, 34, 40)) << filter;
  }
}

TEST_F(Apply, AnOpaquePictureStaysOpaque) {
  save("opaque.png", ElementType::kU8, {9, 20, 255, 255}, Axes::kColour, 2);
  save("clear.png", ElementType::kU8, {9, 20, 100, 255}, Axes::kColour, 2);

  succeed("apply conv opaque.png -o a.png --set 'filter=[1 -1]'");
  succeed("apply conv clear.png -o b.png --set 'filter=[1 -1]'");

  EXPECT_THAT(values_in("a.png"), ElementsAre(11, 0, 255, 255));
  EXPECT_THAT(values_in("b.png"), ElementsAre(11, 0, 155, 0));
}

TEST_F(Apply, PrintsOrStoresOneResultForEachImage) {
  save("rows.npy", ElementType::kU8, {250, 251, 252, 7, 9, 8}, Axes::kBatch, 2);

  EXPECT_EQ(succeed("apply reduce rows.npy").out, "753\n24\n");
  EXPECT_EQ(json("apply reduce rows.npy --set op=max").at("values"), Json::parse("[[252], [9]]"));
  succeed("apply reduce rows.npy --set op=min -o least.csv");
  EXPECT_EQ(content_of(folder() / "least.csv"), "250\n7\n");

  succeed("apply histogram rows.npy -o counts.npy");
  const std::string file = content_of(folder() / "counts.npy");
  std::string_view counts = file;
  const NpyHeader header = take_npy_header(counts);
  EXPECT_EQ(header.descr, "<u4");
  ASSERT_THAT(header.shape, ElementsAre(2, 256));
  std::string expected(2048, '\0');
  for (const std::size_t bin : {250, 251, 252, 256 + 7, 256 + 8, 256 + 9}) expected[4 * bin] = 1;
  EXPECT_EQ(counts, expected);
}

TEST_F(Apply, PrintsFloatsThatReadBackAsTheyWere) {
  save("row.npy", ElementType::kF32, {0.1, -3});

  EXPECT_EQ(succeed("apply reduce row.npy --set op=max").out, "0.1\n");
}

TEST_F(Apply, SumsSixteenBitsExactly) {
  const std::vector<float> levels(1001, 65535);
  const auto pixels = std::as_bytes(std::span{levels});
  write_image({1001, 1, 1, ElementType::kF32, {pixels.begin(), pixels.end()}, {.sixteen_bit = true}},
              folder() / "deep.png");

  EXPECT_EQ(succeed("apply reduce deep.png").out, "65600535\n");
}

TEST_F(Apply, TakesTheWinnerForAFilterOfTheSameSize) {
  succeed("sweep conv --size 9x9 --precision f32 --batch 1 --set filter=2x2,3x2,3x3");
  save("row.npy", ElementType::kF32, {1, 2, 3, 4});

  EXPECT_THAT(succeed("apply conv row.npy -o out.npy --set border=wrap --set 'filter=[1 2 3;4 5 7]'").out,
              testing::ContainsRegex("the winner for .* filter=3x2"));
}

TEST_F(Apply, FiltersRawFramesAsItDoesTheSameFramesInAFile) {
  Image frames = noise_image(37, 21, 5, ElementType::kU8);
  frames.origin.axes = Axes::kBatch;
  write_image(frames, folder() / "frames.npy");
  folder().write("frames.raw", as_text(frames.pixels));
  succeed("apply enhance frames.npy -o out.npy --set rounds=2");

  const Transcript stream = succeed("apply enhance - -o - --size 37x21 --set rounds=2 <frames.raw");

  EXPECT_EQ(stream.out, as_text(read_image(folder() / "out.npy").pixels));
  EXPECT_NE(stream.out, as_text(frames.pixels));
  EXPECT_THAT(stream.err, HasSubstr("5 frames: enhance 37x21"));
}

TEST_F(Apply, KeepsTheWholeFramesOfAStreamThatEndsInsideOne) {
  folder().write("frames.raw", "abcdefghij");

  const Transcript stream = run("apply reduce - --size 2x2 --set op=max --cpu <frames.raw");

  EXPECT_EQ(stream.status, 2);
  EXPECT_EQ(stream.out, "100\n104\n");
  EXPECT_THAT(stream.err, StartsWith("gtune: the input ended after 2 of the 4 bytes of frame 3"));
}

TEST_F(Apply, PassesEachFrameOnBeforeTheNextArrivesAndKeepsNone) {
  ASSERT_EQ(mkfifo((folder() / "in").c_str(), 0600), 0);
  ASSERT_EQ(mkfifo((folder() / "out").c_str(), 0600), 0);
  RunningCommand filter = start("apply enhance - -o - --size 320x240 --cpu <in >out");
  std::ofstream source{folder() / "in"};
  std::ifstream sink{folder() / "out"};
  const auto resident_after = [&](int frames) {
    for (int i = 0; i < frames; ++i) {
      const std::string flat(std::size_t{320} * 240, static_cast<char>(i));
      source << flat << std::flush;
      std::string result(flat.size(), ' ');
      sink.read(result.data(), std::ssize(result));
      EXPECT_TRUE(result == flat) << "frame " << i;
    }
    return filter.resident_bytes();
  };

  const std::int64_t early = resident_after(20);
  EXPECT_GT(early, 1 << 20);
  EXPECT_LT(resident_after(500) - early, 1 << 20) << "after 38 MB of frames";
  source.close();
  EXPECT_EQ(filter.wait().status, 0);
}

}  // namespace
}  // namespace gtune
