#include "kernels/smooth/cuda/arithmetic.cuh"

#include <gtest/gtest.h>

namespace gtune::smooth {
namespace {

constexpr unsigned kLargestSum = 5 * 255;

Packed both(unsigned high, unsigned low) { return high << 16U | low; }

TEST(ByteArithmetic, AHalfAddIsAnIntegerAddForEveryPairOfPixels) {
  for (unsigned a = 0; a < 256; ++a) {
    for (unsigned b = 0; b < 256; ++b)
      ASSERT_EQ(U8::pair(both(a, 255 - a), both(b, b)), both(a + b, 255 - a + b));
  }
}

TEST(ByteArithmetic, AHalfMultiplyRoundsEverySumToTheNearestFifth) {
  for (unsigned sum = 0; sum <= kLargestSum; ++sum) {
    const unsigned other = kLargestSum - sum;
    ASSERT_EQ(U8::finish(0, both(other, sum), 0), both((other + 2) / 5, (sum + 2) / 5)) << sum;
  }
}

TEST(ByteArithmetic, MatlabsSaturatesEachHalfOfAWordOnItsOwn) {
  const auto expected = [](unsigned sum) { return (std::min(sum, 255U) + 2) / 5; };
  for (unsigned sum = 0; sum <= kLargestSum; ++sum) {
    const unsigned other = kLargestSum - sum;
    ASSERT_EQ(MatlabU8::finish(0, both(other, sum), 0), both(expected(other), expected(sum))) << sum;
  }
}

}  // namespace
}  // namespace gtune::smooth
