// The families beyond smooth, through the commands on a GPU.
#include "common/text.hpp"
#include "tests/tuner/gpu/on_gpu.hpp"
#include "tests/tuner/support/noise.hpp"

namespace gtune {
namespace {

using testing::Each;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::IsSupersetOf;
using testing::Not;
using testing::SizeIs;
using testing::UnorderedElementsAre;

// Under a budget the variants take turns, so one as large as their number reaches them all.
const std::string kEachVariant = " --memory device --budget 8";

TEST_F(OnGpu, ConvIsRightInEveryVariantAtEveryBorder) {
  sweep(
      "conv --size 131x67 --batch 2 --set filter=4x3,gaussian:1.0 --set "
      "border=zero,replicate,wrap,symmetric" +
      kEachVariant);

  EXPECT_THAT(failures(), IsEmpty());
  EXPECT_THAT(passed("variant"), UnorderedElementsAre("constant", "global", "shared", "shared_tile",
                                                      "register_tile", "separable", "fft"));
}

TEST_F(OnGpu, AFilterPastConstantMemoryIsInvalidThereAndAnotherVariantWins) {
  const Json result =
      sweep("conv --size 200x150 --batch 1 --precision f32 --set filter=127x127,129x129" + kEachVariant);

  EXPECT_THAT(
      failures(),
      AllOf(Not(IsEmpty()), Each(AllOf(HasSubstr("129x129"), HasSubstr("|invalid|"), HasSubstr("64 KB")))));
  EXPECT_TRUE(result.at("workloads").at(0).at("variants").contains("constant"));
  EXPECT_TRUE(result.at("workloads").at(1).at("failed_variants").contains("constant"));
  EXPECT_THAT(result.at("best"), SizeIs(2));
}

TEST_F(OnGpu, TransformsAreRightOnSeveralStreamsAndInGraphs) {
  sweep(
      "conv --size 300x200 --batch 7 --precision f32 --set filter=9x9 --set variant=fft --budget 1 --set "
      "chunk=2 --memory pinned");

  EXPECT_THAT(failures(), IsEmpty());
  EXPECT_THAT(passed("json_extract(config, '$.graph'), json_extract(config, '$.streams') > 1"),
              IsSupersetOf({"0|1"}));
  EXPECT_THAT(passed("json_extract(config, '$.graph')"), IsSupersetOf({"1"}));
}

TEST_F(OnGpu, ReduceIsRightFromTinySegmentsToLongOnes) {
  sweep("reduce --size 3x1,67x1 --batch 70000 --precision u8,f32 --set op=sum,max" + kEachVariant);
  sweep("reduce --size 1021x515 --batch 3 --set op=sum,min,max" + kEachVariant);

  EXPECT_THAT(failures(), IsEmpty());
  EXPECT_EQ(count("v_winners"), 2 * 2 * 2 + 4 * 3);
}

TEST_F(OnGpu, EnhanceIsRightWithEachCurveAndFusion) {
  sweep(
      "enhance --size 131x67 --batch 3 --set filter=smooth,3x3,gaussian:1.0 --set rounds=0,3 --set "
      "curve=equalize,stretch,gamma:0.5" +
      kEachVariant);

  EXPECT_THAT(failures(), IsEmpty());
  EXPECT_THAT(passed("variant"), UnorderedElementsAre("round_trips", "resident", "fused"));
}

class FamilyOnGpu : public OnGpu, public testing::WithParamInterface<std::string> {};
INSTANTIATE_TEST_SUITE_P(Each, FamilyOnGpu, testing::Values("conv", "reduce", "histogram", "add", "enhance"),
                         [](const auto& each) { return each.param; });

TEST_P(FamilyOnGpu, IsRightInEveryModeAndAppliesAsOnTheCpu) {
  const Image photo = noise_image(257, 131, 3, ElementType::kU8);
  write_image(photo, folder() / "photo.png");
  const std::string apply = "apply " + GetParam() + " photo.png" + (GetParam() == "add" ? " photo.png" : "") +
                            (GetParam() == "conv" ? " --set filter=random:7x7" : "");
  EXPECT_EQ(json(apply + " -o default.npy --gpu 0").at("tuned"), false);

  // A transform rounds differently from the CPU, so it must not win.
  const Json result = sweep(GetParam() + " --input photo.png --batch 5 --set chunk=2 --budget 6" +
                            (GetParam() == "conv" ? " --set variant=register_tile" : ""));

  EXPECT_THAT(failures(), IsEmpty());
  EXPECT_THAT(passed("memory"), testing::UnorderedElementsAreArray(every_mode()));
  EXPECT_THAT(result.at("crossovers"), SizeIs(3));
  EXPECT_EQ(json(apply + " -o tuned.npy --gpu 0").at("tuned"), true);
  json(apply + " -o cpu.npy --cpu");
  EXPECT_EQ(content_of(folder() / "default.npy"), content_of(folder() / "cpu.npy"));
  EXPECT_EQ(content_of(folder() / "tuned.npy"), content_of(folder() / "cpu.npy"));
}

TEST_F(OnGpu, AStreamOfFramesComesOutAsFromTheCpu) {
  folder().write("frames.raw", as_text(noise_image(320, 240, 9, ElementType::kU8).pixels));

  const Transcript gpu = run("apply enhance - -o - --size 320x240 --gpu 0 <frames.raw");

  ASSERT_EQ(gpu.status, 0) << gpu.err;
  EXPECT_EQ(gpu.out.size(), 9 * 320 * 240);
  EXPECT_TRUE(gpu.out == run("apply enhance - -o - --size 320x240 --cpu <frames.raw").out);
}

}  // namespace
}  // namespace gtune
