// Checks the exported Plan on a GPU against the reference.
#include <gmock/gmock.h>

#include "tests/export/conv/conv_example.hpp"

namespace exported {
namespace {

using testing::HasSubstr;
using ConvPlan = WithGpu;

TEST_F(ConvPlan, IsRightAtTheTunedSizeInEveryKindOfMemory) {
  for (const Pixel pixel : kPixels) {
    const ConvExample example{workload_of(pixel, 1920, 1080, "7x7")};
    EXPECT_THAT(example.chosen(), HasSubstr("register_tile"));
    for (const Memory memory : kMemories) example.expect_from(*example.plan, memory);
  }
}

TEST_F(ConvPlan, IsRightWithFiltersBordersAndSizesThatWereNeverTuned) {
  unsigned turn = 0;
  for (const Pixel pixel : kPixels) {
    for (const char* filter : {"1x1", "3x3", "5x5", "2x4", "15x15", "40x21", "gaussian:2", "gaussian:9"}) {
      for (const auto [width, height, batch] : {std::array{1, 1, 3}, {333, 77, 2}, {512, 100, 1}}) {
        const ConvExample example{
            workload_of(pixel, width, height, filter, static_cast<Border>(turn++ % 4), batch)};
        example.expect_from(*example.plan, Memory::kDevice);
      }
    }
    ++turn;
  }
}

TEST_F(ConvPlan, TakesUnalignedPointers) {
  for (const Pixel pixel : kPixels) {
    for (const char* filter : {"7x7", "9x9", "gaussian:2"}) {
      const ConvExample example{workload_of(pixel, 512, 96, filter, Border::kWrap)};
      for (const Memory memory : {Memory::kDevice, Memory::kPinned})
        example.expect_from(*example.plan, memory, 1);
    }
  }
}

TEST_F(ConvPlan, TakesTheLargestFiltersWithoutCufft) {
  for (const char* filter : {"129x129", "256x256", "4095x16"}) {
    const ConvExample example{workload_of(Pixel::kF32, 150, 70, filter, Border::kSymmetric)};
    EXPECT_THAT(example.chosen(), testing::Not(HasSubstr("fft")));
    example.expect_from(*example.plan, Memory::kDevice);
  }
}

TEST_F(ConvPlan, PlansWithDifferentTapsRunSideBySideInOneGraph) {
  const ConvExample blur{workload_of(Pixel::kF32, 640, 480, "3x3")};
  const ConvExample sharpen{workload_of(Pixel::kF32, 640, 480, "[0 -1 0;-1 5 -1;0 -1 0]")};
  const ConvExample wide{workload_of(Pixel::kF32, 333, 200, "50x30")};
  const ConvExample high{workload_of(Pixel::kF32, 333, 200, "30x50")};
  expect_from_one_graph({&blur, &sharpen, &wide, &high});
}

TEST_F(ConvPlan, ReplicatesTheBorderOfAGaussianOrBoxFilterByDefault) {
  const std::vector<float> flat(64, 9);
  const auto corner = [&](const std::unique_ptr<AnyPlan>& plan) {
    std::vector<float> out(flat.size());
    check(plan->run_host(flat.data(), out.data(), 1));
    return out.front();
  };
  const auto plans = plans_with_default_borders(8, 8);
  EXPECT_NEAR(corner(plans.gaussian), 9, 1e-5);
  EXPECT_NEAR(corner(plans.box), 9, 1e-5);
  EXPECT_NEAR(corner(plans.taps_of_box), 4, 1e-5);
}

INSTANTIATE_TEST_SUITE_P(Plan, Ordering,
                         testing::Values(ordering_case(workload_of(Pixel::kF32, 320, 240, "gaussian:8"))));

}  // namespace
}  // namespace exported
