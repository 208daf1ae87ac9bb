// Checks the exported Plan on a GPU against the reference.
#include "tests/export/enhance/plan.hpp"

#include <gtest/gtest.h>

#include "kernels/enhance/family.hpp"
#include "kernels/enhance/settings.hpp"
#include "tests/export/ordering.hpp"

namespace exported {
namespace {

namespace enhance = gtune::enhance;
using gtune::Values;

gtune::Workload workload_of(int width, int height, std::int64_t frames, Values settings = {}) {
  for (const auto& setting : enhance::chain_settings())
    settings.try_emplace(setting.name, setting.default_value);
  return {"enhance", {width, height}, gtune::ElementType::kU8, frames, std::move(settings)};
}

std::unique_ptr<AnyPlan> plan_for(const gtune::Workload& workload) {
  const enhance::Problem problem = enhance::problem_of(workload);
  return make_enhance_plan(problem.width, problem.height, problem.chain, workload.batch);
}

using EnhancePlan = WithGpu;

TEST_F(EnhancePlan, IsRightAtTheTunedSizeInEveryKindOfMemory) {
  const Example example{enhance::family(), workload_of(1920, 1080, 1)};
  const auto plan = make_enhance_plan(1920, 1080);
  for (const Memory memory : kMemories) example.expect_from(*plan, memory);
}

TEST_F(EnhancePlan, IsRightOnChainsAndSizesThatWereNeverTunedAndAtOddAddresses) {
  const std::vector<Values> chains{{},
                                   {{"rounds", 0}},
                                   {{"rounds", 25}, {"curve", "stretch"}},
                                   {{"rounds", 30}, {"curve", "gamma:0.5"}},
                                   {{"border", "replicate"}},
                                   {{"filter", "5x5"}, {"rounds", 2}, {"border", "zero"}},
                                   {{"filter", "10x3"}, {"rounds", 1}, {"curve", "gamma:2"}},
                                   {{"filter", "gaussian:1"}, {"rounds", 3}, {"border", "symmetric"}},
                                   {{"filter", "gaussian:3"}, {"rounds", 2}, {"curve", "stretch"}},
                                   {{"filter", "gaussian:12"}, {"rounds", 2}}};
  for (const Values& chain : chains) {
    for (const auto& [width, height, batch, offset] :
         {std::array{1, 1, 1, 0}, {513, 259, 3, 0}, {512, 96, 4, 0}, {512, 96, 1, 1}}) {
      const gtune::Workload workload = workload_of(width, height, batch, chain);
      const Example example{enhance::family(), workload};
      const auto plan = plan_for(workload);
      for (const Memory memory : {Memory::kDevice, Memory::kPinned})
        example.expect_from(*plan, memory, offset);
    }
  }
}

TEST_F(EnhancePlan, StreamsAnyNumberOfFramesWhateverItsBatch) {
  const auto plan = make_enhance_plan(1280, 720);
  for (const int frames : {19, 1, 6}) {
    const Example example{enhance::family(), workload_of(1280, 720, frames)};
    for (const Memory memory : {Memory::kPageable, Memory::kPinned}) example.expect_from(*plan, memory);
  }
  Example{enhance::family(), workload_of(8, 4, 70'000)}.expect_from(*make_enhance_plan(8, 4, 70'000),
                                                                    Memory::kDevice);
}

TEST_F(EnhancePlan, KeepsItsCurveWhileAnotherPlanLives) {
  const gtune::Workload dark = workload_of(64, 64, 1, {{"curve", "gamma:2"}});
  const gtune::Workload bright = workload_of(64, 64, 1, {{"curve", "gamma:0.5"}});
  const auto first = plan_for(dark);
  const auto second = plan_for(bright);
  Example{enhance::family(), dark}.expect_from(*first, Memory::kDevice);
  Example{enhance::family(), bright}.expect_from(*second, Memory::kDevice);
}

TEST_F(EnhancePlan, RefusesWhatItCannotDo) {
  EXPECT_EQ(make_enhance_plan(65536, 65536)->status(), cudaErrorInvalidValue);
  EXPECT_EQ(make_enhance_plan(8, 8, 0)->status(), cudaErrorInvalidValue);
  for (const enhance::Chain& chain : {enhance::Chain{.filter = gtune::conv::Filter{2, 2, {1}}},
                                      {.rounds = -1},
                                      {.curve = enhance::Curve::gamma(0)}}) {
    EXPECT_EQ(make_enhance_plan(8, 8, chain)->status(), cudaErrorInvalidValue);
  }
}

INSTANTIATE_TEST_SUITE_P(Plan, Ordering,
                         testing::Values(OrderingCase{enhance::family, workload_of(1280, 720, 1),
                                                      [] { return make_enhance_plan(1280, 720); }}));

}  // namespace
}  // namespace exported
