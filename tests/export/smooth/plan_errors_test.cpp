#include <gtest/gtest.h>

#include <array>
#include <cstdlib>

#include "tests/export/smooth/plan.hpp"

namespace exported {
namespace {

TEST(PlanErrors, AnImpossibleProblemIsAStatus) {
  for (const Shape& shape : {Shape{Pixel::kF32, 0, 4, 1, 1}, Shape{Pixel::kF32, 4, -1, 1, 1},
                             Shape{Pixel::kU8, 4, 4, -1, 1}, Shape{Pixel::kF64, 4, 4, 1, 0}}) {
    const auto plan = make_plan(shape);
    EXPECT_EQ(plan->status(), cudaErrorInvalidValue);
    EXPECT_EQ(plan->run(nullptr, nullptr, nullptr), cudaErrorInvalidValue);
  }
}

TEST(PlanErrors, WithoutAGpuEveryCallReturnsTheCause) {
  setenv("CUDA_VISIBLE_DEVICES", "", 1);
  const auto plan = make_plan({Pixel::kU8, 4, 4, 1, 1});
  std::array<unsigned char, 16> in{};
  std::array<unsigned char, 16> out{};
  EXPECT_NE(plan->status(), cudaSuccess);
  EXPECT_EQ(plan->run_host(in.data(), out.data(), 1), plan->status());
  EXPECT_EQ(plan->choice(Memory::kDevice, 1).winner, -1);
}

}  // namespace
}  // namespace exported
