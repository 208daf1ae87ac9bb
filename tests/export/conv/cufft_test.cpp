// The exported header in a program that asks for cuFFT.
#include <gmock/gmock.h>

#include "tests/export/conv/conv_example.hpp"

namespace exported {
namespace {

using testing::HasSubstr;
using ConvPlanWithCufft = WithCard;

TEST_F(ConvPlanWithCufft, UsesItForLargeFiltersOnly) {
  const ConvExample large{workload_of(Pixel::kF32, 700, 500, "63x63", Border::kReplicate, 3), linked_cufft()};
  EXPECT_THAT(large.chosen(3), HasSubstr("fft"));
  for (const Memory memory : kMemories) large.expect_from(*large.plan, memory);
  const ConvExample small{workload_of(Pixel::kF32, 700, 500, "9x9"), linked_cufft()};
  EXPECT_THAT(small.chosen(), testing::Not(HasSubstr("fft")));
}

TEST_F(ConvPlanWithCufft, UsesItForAFilterThatOutgrowsEveryTunedTile) {
  const ConvExample wide{workload_of(Pixel::kF32, 700, 50, "601x9"), linked_cufft()};
  EXPECT_THAT(wide.chosen(), HasSubstr("fft"));
  wide.expect_from(*wide.plan, Memory::kDevice);
}

TEST_F(ConvPlanWithCufft, CanBeCapturedFromItsFirstRun) {
  const ConvExample wide{workload_of(Pixel::kF32, 333, 200, "60x40", Border::kWrap, 3), linked_cufft()};
  const ConvExample high{workload_of(Pixel::kF32, 333, 200, "40x60"), linked_cufft()};
  EXPECT_THAT(wide.chosen(3), HasSubstr("fft"));
  expect_from_one_graph({&wide, &high});
}

}  // namespace
}  // namespace exported
