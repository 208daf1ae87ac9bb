#include <gtest/gtest.h>

#include <cmath>

#include "tests/export/conv/plan.hpp"

namespace exported {
namespace {

TEST(ConvPlanErrors, AnImpossibleProblemIsAStatus) {
  const Filter one{1, 1, {1}};
  for (const Shape& shape :
       {Shape{Pixel::kF32, 0, 4, one}, Shape{Pixel::kU8, 4, 4, {}},
        Shape{Pixel::kU8, 4, 4, {2, 2, {1, 2, 3}}}, Shape{Pixel::kF16, 4, 4, {1, 1, {NAN}}},
        Shape{Pixel::kF32, 4, 4, gaussian(-1)}, Shape{Pixel::kF64, 4, 4, one, Border{4}},
        Shape{Pixel::kF64, 4, 4, one, Border::kZero, 0}}) {
    const auto plan = make_plan(shape);
    EXPECT_EQ(plan->status(), cudaErrorInvalidValue);
    EXPECT_EQ(plan->run(nullptr, nullptr, nullptr), cudaErrorInvalidValue);
  }
  EXPECT_NE(make_plan({Pixel::kF32, 4, 4, one})->status(), cudaErrorInvalidValue);
}

}  // namespace
}  // namespace exported
