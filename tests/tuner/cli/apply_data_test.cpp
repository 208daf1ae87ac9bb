// What apply makes of pictures, signals and filters as people have them.
#include <fmt/format.h>

#include "common/text.hpp"
#include "tests/tuner/cli/apply_user.hpp"
#include "tests/tuner/support/noise.hpp"

namespace gtune {
namespace {

using testing::DoubleNear;
using testing::Each;
using testing::ElementsAre;
using testing::ElementsAreArray;
using testing::HasSubstr;
using testing::Pointwise;
using testing::StartsWith;

TEST_F(Apply, KeepsThePgmsValuesWhateverItsMaxval) {
  for (const int maxval : {15, 100, 1000, 4095}) {
    const double brightest = maxval - 1;
    folder().write("in.pgm", fmt::format("P2 2 1 {} 7 {}", maxval, brightest));
    EXPECT_EQ(json("apply reduce in.pgm --set op=max").at("values")[0][0], brightest);
    for (const std::string output : {"out.npy", "out.png", "out.pgm"}) {
      succeed("apply smooth in.pgm --set rounds=0 -o " + output);
      EXPECT_THAT(values_in(output), ElementsAre(7, brightest)) << output;
    }
    EXPECT_THAT(content_of(folder() / "out.pgm"), StartsWith(fmt::format("P5\n2 1\n{}\n", maxval)));
  }
  succeed("apply add in.pgm in.pgm -o sum.pgm");
  EXPECT_THAT(values_in("sum.pgm"), ElementsAre(14, 8188));
  EXPECT_THAT(content_of(folder() / "sum.pgm"), StartsWith("P5\n2 1\n8191\n"));
}

TEST_F(Apply, EnhanceTakesAPgmsMaxvalForWhite) {
  folder().write("in.pgm", "P2 3 1 100 0 25 100");
  succeed("apply enhance in.pgm -o out.pgm --set rounds=0 --set curve=gamma:0.5");
  EXPECT_THAT(values_in("out.pgm"), ElementsAre(0, 128, 255));
  EXPECT_THAT(content_of(folder() / "out.pgm"), StartsWith("P5\n3 1\n255\n"));
}

TEST_F(Apply, EnhanceLeavesAlphaOut) {
  for (const std::int64_t channels : {1, 3}) {
    Image picture = noise_image(9, 8, channels, ElementType::kU8);
    write_image(picture, folder() / "plain.png");
    succeed("apply enhance plain.png -o plain_out.png");
    std::vector<double> expected = values_in("plain_out.png");
    for (int i = 0; i < 9 * 8; ++i) {
      expected.push_back(i % 2 == 0 ? 128 : 200);
      picture.pixels.push_back(static_cast<std::byte>(static_cast<int>(expected.back())));
    }
    ++picture.planes;
    picture.origin.axes = Axes::kColour;
    write_image(picture, folder() / "alpha.png");

    succeed("apply enhance alpha.png -o out.png");

    EXPECT_THAT(values_in("out.png"), ElementsAreArray(expected)) << channels;
  }
}

TEST_F(Apply, EnhanceGivesAPictureOneCurveAndABatchOneForEachImage) {
  // An orange pixel and a grey one.
  const std::vector<double> planes{140, 80, 90, 80, 40, 80};
  save("picture.png", ElementType::kU8, planes, Axes::kColour, 3);
  save("batch.npy", ElementType::kU8, planes, Axes::kBatch, 3);

  succeed("apply enhance picture.png -o stretched.png --set rounds=0 --set curve=stretch");
  succeed("apply enhance picture.png -o equalized.png --set rounds=0");
  succeed("apply enhance batch.npy -o out.npy --set rounds=0");

  EXPECT_THAT(values_in("stretched.png"), ElementsAre(255, 102, 128, 102, 0, 102));
  EXPECT_THAT(values_in("equalized.png"), ElementsAre(255, 153, 204, 153, 0, 153));
  EXPECT_THAT(values_in("out.npy"), ElementsAre(255, 0, 255, 0, 0, 255));

  succeed("sweep enhance --size 16x16 --batch 1 --budget 1");
  const Json tuned = json("apply enhance picture.png -o tuned.png");
  EXPECT_EQ(tuned.at("tuned"), true);
  EXPECT_EQ(tuned.at("workload").at("settings").at("curve"), "equalize");
}

TEST_F(Apply, FiltersASignalAlongItsLengthWhicheverWayItAndTheTapsLie) {
  save("signal.npy", ElementType::kF64, {1, 2, 3, 4});
  Image column = read_image(folder() / "signal.npy");
  column.origin.axes = Axes::kGrey;
  write_image(column, folder() / "row.npy");
  std::swap(column.width, column.height);
  write_image(column, folder() / "column.npy");
  folder().write("column.txt", "1\n10\n");

  for (const char* signal : {"signal.npy", "row.npy", "column.npy"}) {
    for (const char* filter : {"column.txt", "'[1 10]'"}) {
      succeed(fmt::format("apply conv {} -o out.npy --set filter={}", signal, filter));
      EXPECT_THAT(values_in("out.npy"), ElementsAre(12, 23, 34, 40)) << signal << filter;
    }
  }
  succeed("apply conv signal.npy -o out.npy --set filter=box:3 --set border=zero");
  EXPECT_THAT(values_in("out.npy"), Pointwise(DoubleNear(1e-14), {1.0, 2.0, 3.0, 7.0 / 3}));
  folder().write("frames.raw", "\1\2\3\4");
  EXPECT_EQ(succeed("apply conv - --size 4x1 --set filter=column.txt <frames.raw").out, "\14\27\42\50");
}

TEST_F(Apply, AsksForTheAxesOfAnArrayThatCouldHaveChannels) {
  write_image(noise_image(12, 10, 5, ElementType::kU8), folder() / "in.npy");
  for (const std::string command : {"apply reduce ", "sweep reduce --dry-run --input "}) {
    const Transcript refused = run(command + "in.npy");
    EXPECT_EQ(refused.status, 2);
    EXPECT_THAT(refused.err, HasSubstr("--axes hwc or --axes nhw"));
    succeed(command + "in.npy --axes hwc");
  }
  EXPECT_EQ(json("apply reduce in.npy --axes hwc").at("images"), 5);
  EXPECT_EQ(json("apply reduce in.npy --axes nhw").at("images"), 10);
  succeed("apply smooth in.npy -o out.npy --axes hwc --set rounds=0");
  EXPECT_EQ(content_of(folder() / "out.npy"), content_of(folder() / "in.npy"));
}

TEST_F(Apply, TakesNoHeaderForTaps) {
  write_image(noise_image(9, 8, 1, ElementType::kF64), folder() / "in.npy");
  folder().write("pandas.csv", "0,1,2\n0.0625,0.125,0.0625\n0.125,0.25,0.125\n0.0625,0.125,0.0625\n");

  succeed("apply conv in.npy -o file.npy --set filter=pandas.csv");
  succeed("apply conv in.npy -o typed.npy --set 'filter=[1 2 1;2 4 2;1 2 1]/16'");

  EXPECT_EQ(values_in("file.npy"), values_in("typed.npy"));
}

TEST_F(Apply, AppliesRandomTapsOnlyByThatName) {
  write_image(noise_image(9, 8, 1, ElementType::kU8), folder() / "in.png");
  for (const auto& [arguments, advice] : {std::pair{"conv in.png -o out.png", "name a filter"},
                                          {"conv - --size 2x2", "name a filter"},
                                          {"conv in.png -o out.png --set filter=5x5", "box:5x5"},
                                          {"enhance in.png -o out.png --set 'filter= 3x3'", "random:3x3"}}) {
    const Transcript refused = run(std::string{"apply "} + arguments);
    EXPECT_EQ(refused.status, 2) << refused;
    EXPECT_THAT(refused.err, HasSubstr(advice));
  }
  succeed("sweep conv --size 9x8 --precision u8 --batch 1 --budget 1");
  EXPECT_EQ(json("apply conv in.png -o out.png --set filter=random:7x7").at("workload"),
            json("best conv").at("best")[0].at("workload"));
}

TEST_F(Apply, GaussianAndBoxFiltersReplicateTheBorderAsTheirSweepsDo) {
  save("flat.png", ElementType::kU8, std::vector<double>(9, 200));
  for (const std::string family : {"conv", "enhance"}) {
    succeed("sweep " + family +
            " --size 9x1 --precision u8 --batch 1 --budget 1 --set filter=gaussian:1,box:3,3x3");
    for (const char* filter : {"gaussian:1", "box:3", "box:3x3"}) {
      const std::string said =
          succeed(fmt::format("apply {} flat.png -o out.png --set filter={}", family, filter)).out;
      EXPECT_THAT(said,
                  testing::ContainsRegex("the winner for .* border=replicate .*filter=(gaussian:1|box:3)"));
      EXPECT_THAT(values_in("out.png"), Each(200));
    }
  }
  EXPECT_THAT(query("SELECT DISTINCT family, settings ->> 'border' FROM v_trials WHERE settings ->> 'filter' "
                    "= '3x3' ORDER BY 1"),
              ElementsAre("conv|zero", "enhance|wrap"));
  succeed("apply conv flat.png -o out.png --set filter=box:3 --set border=zero");
  EXPECT_THAT(values_in("out.png"), ElementsAre(44, 67, 67, 67, 67, 67, 67, 67, 44));
}

TEST_F(Apply, ASweepOnTheCpuChangesNoBitOfTheResult) {
  write_image(noise_image(40, 24, 1, ElementType::kF32), folder() / "in.npy");
  succeed("apply conv in.npy -o before.npy --set filter=gaussian:1");
  succeed("sweep conv --size 40x24 --precision f32 --batch 1 --set filter=gaussian:1 --set factored=0");

  EXPECT_EQ(json("apply conv in.npy -o after.npy --set filter=gaussian:1").at("tuned"), true);

  EXPECT_EQ(values_in("after.npy"), values_in("before.npy"));
}

TEST_F(Apply, StopsAStreamAtAFrameThatOverflows) {
  const std::vector<float> frames{1, 3e38F};
  folder().write("frames.raw", as_text(std::as_bytes(std::span{frames})));

  const Transcript stream = run("apply conv - --size 1x1 --precision f32 --set 'filter=[2]' <frames.raw");

  EXPECT_EQ(stream.status, 2);
  EXPECT_EQ(stream.out.size(), sizeof(float));
  EXPECT_THAT(stream.err, HasSubstr("frame 2 overflow f32"));
}

}  // namespace
}  // namespace gtune
