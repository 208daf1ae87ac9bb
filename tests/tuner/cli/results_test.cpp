// The commands around a sweep: best, export, apply, list and doctor.
#include "kernels/smooth/family.hpp"
#include "tests/tuner/cli/without_gpu.hpp"
#include "tests/tuner/support/noise.hpp"

namespace gtune {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::SizeIs;
using testing::StartsWith;

using Commands = WithoutGpu;

Bytes smoothed(const Image& image, const Values& settings) {
  Bytes result(image.pixels.size());
  smooth::family()
      .task({"smooth", {image.width, image.height}, image.precision, image.planes, settings})
      .reference({{image.pixels.data()}, {result.data()}}, image.planes);
  return result;
}

TEST_F(Commands, BestSuggestsASweepWhenThereIsNone) {
  EXPECT_THAT(succeed("best").err, HasSubstr("gtune sweep smooth"));
  EXPECT_THAT(json("best").at("best"), IsEmpty());
  EXPECT_FALSE(std::filesystem::exists(database()));
}

TEST_F(Commands, BestShowsEachWinnerWithTheFixedFields) {
  succeed(kSmallSweep);

  const Json best = json("best smooth").at("best");

  ASSERT_THAT(best, SizeIs(2));
  EXPECT_EQ(best[0].at("device").at("kind"), "cpu");
  EXPECT_EQ(best[0].at("family"), "smooth");
  EXPECT_EQ(best[0].at("workload").at("width"), 40);
  EXPECT_EQ(best[0].at("config").at("variant"), "cpu");
  EXPECT_GT(best[0].at("time_us"), 0);
  EXPECT_EQ(best[0].at("time_us"), 2 * best[0].at("frame_us").get<double>());
  EXPECT_THAT(succeed("best").out, ContainsRegex("smooth 40x24 .*\nf32 +2 +pageable"));
}

TEST_F(Commands, ExportedJsonStandsInForTheDatabase) {
  succeed(kSmallSweep);
  succeed("export smooth -o winners.json");

  EXPECT_EQ(succeed("best --db winners.json").out, succeed("best").out);
  EXPECT_EQ(succeed("export smooth --db winners.json --format json -o -").out,
            content_of(folder() / "winners.json"));
  EXPECT_EQ(succeed("export smooth --db winners.json -o -").out, succeed("export smooth -o -").out);
}

TEST_F(Commands, ExportedCsvHasARowForEachTrial) {
  succeed(kSmallSweep);
  succeed("export smooth -o trials.csv");

  const std::string csv = content_of(folder() / "trials.csv");
  EXPECT_THAT(csv, StartsWith("device,family,width,height,precision,batch,"));
  EXPECT_EQ(std::ranges::count(csv, '\n'), 1 + count("trials"));
}

TEST_F(Commands, ApplySmoothsEachChannelOfAPictureByTheDefaultOrTheWinner) {
  const Image photo = noise_image(37, 21, 3, ElementType::kU8);
  write_image(photo, folder() / "photo.png");

  EXPECT_EQ(json("apply smooth photo.png -o default.png").at("tuned"), false);
  succeed(kSmallSweep);
  EXPECT_EQ(json("apply smooth photo.png -o tuned.png").at("tuned"), true);
  const Transcript matlab =
      succeed("apply smooth photo.png -o matlab.png --set arithmetic=matlab --set rounds=3");

  const Bytes expected = smoothed(photo, {{"rounds", 10}, {"arithmetic", "rounded"}});
  EXPECT_EQ(read_image(folder() / "default.png").pixels, expected);
  EXPECT_EQ(read_image(folder() / "tuned.png").pixels, expected);
  EXPECT_EQ(read_image(folder() / "matlab.png").pixels,
            smoothed(photo, {{"rounds", 3}, {"arithmetic", "matlab"}}));
  EXPECT_THAT(matlab.err, AllOf(HasSubstr("There is no GPU"), HasSubstr("above 51")));
}

TEST_F(Commands, ApplyKeepsAnArraysTypeShapeAndOrder) {
  for (const ElementType precision : pixel_types()) {
    Image array = noise_image(13, 7, 5, precision);
    array.origin = {.axes = Axes::kBatch, .fortran_order = precision == ElementType::kF64};
    write_image(array, folder() / "in.npy");

    succeed("apply smooth in.npy -o out.npy --cpu --set rounds=7");

    const Image result = read_image(folder() / "out.npy");
    ASSERT_EQ(std::tie(result.width, result.height, result.planes, result.precision),
              std::tie(array.width, array.height, array.planes, precision));
    EXPECT_EQ(result.origin.fortran_order, array.origin.fortran_order);
    const Values settings{{"rounds", 7}, {"arithmetic", "rounded"}};
    const Bytes expected = smoothed(array, settings);
    const double tolerance = smooth::family().task({"smooth", {13, 7}, precision, 5, settings}).tolerance;
    for (std::size_t i = 0; i < expected.size() / element_bytes(precision); ++i) {
      ASSERT_NEAR(element_at(result.pixels.data(), precision, i), element_at(expected.data(), precision, i),
                  tolerance)
          << name(precision) << " at " << i;
    }
  }
}

TEST_F(Commands, ListShowsDevicesFamiliesAndAFamilysParameters) {
  const Json listed = json("list");

  ASSERT_THAT(listed.at("devices"), SizeIs(1));
  EXPECT_EQ(listed.at("devices")[0].at("kind"), "cpu");
  EXPECT_EQ(listed.at("families")[0].at("name"), "smooth");
  EXPECT_THAT(succeed("list smooth").out,
              AllOf(HasSubstr("rounds"), HasSubstr("register_strip"), HasSubstr("block_x"),
                    HasSubstr("at most 1024 threads"), HasSubstr("streams")));
}

TEST(Doctor, FindsTheNvccThatASweepWouldUse) {
  const ScratchFolder folder;
  folder.write("mine", "#!/bin/sh\necho 'Cuda compilation tools, release 99.1, V99'\n");
  std::filesystem::permissions(folder / "mine", std::filesystem::perms::owner_all);
  const auto checks = [](const std::string& nvcc) {
    return User{"gtune", "GTUNE_NVCC=" + nvcc}.json("doctor").at("checks").dump();
  };
  EXPECT_THAT(checks(folder / "mine"), testing::HasSubstr("nvcc 99.1"));
  EXPECT_THAT(checks(folder / "missing"), testing::HasSubstr("specs with host code need it"));
  EXPECT_THAT(checks(""), testing::Not(testing::HasSubstr("nvcc 99.1")));
}

TEST_F(Commands, DoctorCompilesAndVerifiesAndMindsAMissingGpuOnlyIfAsked) {
  const Json report = json("doctor");

  std::map<std::string, std::string> health;
  for (const Json& check : report.at("checks")) health[check.at("name")] = check.at("status");
  EXPECT_EQ(health.at("toolkit"), "ok");
  EXPECT_EQ(health.at("CPU run"), "ok");
  EXPECT_NE(health.at("card"), "ok");
  EXPECT_EQ(run("doctor --gpu 0").status, 3);
  EXPECT_FALSE(std::filesystem::exists(database()));
}

}  // namespace
}  // namespace gtune
