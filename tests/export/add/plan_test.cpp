// Checks the exported Plan on a GPU against the reference.
#include <gtest/gtest.h>

#include "kernels/built_in.hpp"
#include "tests/export/add/plan.hpp"
#include "tests/export/ordering.hpp"

namespace exported {
namespace {

void expect_right(int width, int height, std::int64_t batch, std::int64_t frames, std::size_t offset = 0) {
  for (const gtune::ElementType precision : gtune::pixel_types()) {
    const Example example{gtune::add::family(), {"add", {width, height}, precision, frames}};
    const auto plan = make_add_plan(static_cast<Pixel>(precision), width, height, batch);
    for (const Memory memory : kMemories) {
      if (memory != Memory::kDevice || frames == batch) example.expect_from(*plan, memory, offset);
    }
  }
}

using AddPlan = WithGpu;

TEST_F(AddPlan, IsRightAtTheTunedSizeInEveryKindOfMemory) { expect_right(1920, 1080, 1, 1); }

TEST_F(AddPlan, IsRightAtSizesThatWereNeverTuned) {
  expect_right(1, 1, 1, 1);
  expect_right(3, 1, 70001, 70001);
  expect_right(251, 301, 3, 3);
}

TEST_F(AddPlan, TakesUnalignedPointers) { expect_right(512, 96, 2, 2, 1); }

TEST_F(AddPlan, StreamsMoreFramesThanItsBatch) { expect_right(333, 201, 1, 23); }

TEST_F(AddPlan, RefusesAnOutputOverEitherInput) {
  const auto plan = make_add_plan(Pixel::kU8, 16, 16, 1);
  const Buffer gpu = allocate(Memory::kDevice, 512);
  std::byte* first = gpu.get();
  std::byte* second = first + 256;
  EXPECT_EQ(plan->run({first, second}, first, nullptr), cudaErrorInvalidValue);
  EXPECT_EQ(plan->run({first, second}, second, nullptr), cudaErrorInvalidValue);
  EXPECT_EQ(plan->run({first, nullptr}, second, nullptr), cudaErrorInvalidValue);
  EXPECT_EQ(plan->run({first, first}, second, nullptr), cudaSuccess);
}

INSTANTIATE_TEST_SUITE_P(Plan, Ordering,
                         testing::Values(OrderingCase{
                             gtune::add::family, {"add", {320, 240}, gtune::ElementType::kU8, 1}, [] {
                               return make_add_plan(Pixel::kU8, 320, 240, 1);
                             }}));

}  // namespace
}  // namespace exported
