// The exported header in a program that asks for cuFFT.
#include <gmock/gmock.h>

#include "tests/export/conv/conv_example.hpp"

namespace exported {
namespace {

using testing::HasSubstr;
using ConvPlanWithCufft = WithGpu;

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

TEST_F(ConvPlanWithCufft, GivesEachPixelWhatDirectSumsDoOnAnyData) {
  const gtune::Workload workload = workload_of(Pixel::kF32, 700, 500, "31x31");
  const ConvExample transformed{workload, linked_cufft()};
  ASSERT_THAT(transformed.chosen(), HasSubstr("fft"));
  const auto direct = plan_for(workload);
  for (const auto& [background, spike] :
       {std::pair{1.0F, NAN}, {1, INFINITY}, {1, 1e30F}, {0, 1e30F}, {1e37F, 0}, {1e-37F, 0}}) {
    std::vector<float> in(std::size_t{700} * 500);
    for (std::size_t i = 0; i < in.size(); ++i)
      in[i] = background * static_cast<float>(gtune::random_unit(1, i));
    in[in.size() / 2 + 300] = spike;
    std::vector<float> got(in.size());
    std::vector<float> expected(in.size());
    check(transformed.plan->run_host(in.data(), got.data(), 1));
    check(direct->run_host(in.data(), expected.data(), 1));
    for (std::size_t i = 0; i < in.size(); ++i) {
      ASSERT_LE(gtune::probes::gap_between(got[i], expected[i]),
                std::isfinite(expected[i]) ? 1e-3 * expected[i] : 0)
          << "pixel " << i << " with " << spike << " among " << background;
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Plan, Ordering,
                         testing::Values(ordering_case(workload_of(Pixel::kF32, 333, 200, "40x30"),
                                                       linked_cufft())));

}  // namespace
}  // namespace exported
