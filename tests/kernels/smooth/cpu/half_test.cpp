#include "kernels/common/half.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <limits>

#include "kernels/smooth/problem.hpp"

namespace gtune {
namespace {

constexpr unsigned kSignBit = 0x8000;
constexpr unsigned kInfinityBits = 0x7c00;
constexpr double kInfiniteDouble = std::numeric_limits<double>::infinity();

unsigned bits_of(double value) { return static_cast<unsigned>(to_half(value)); }
double value_of(unsigned bits) { return to_double(static_cast<Half>(bits)); }

/// The standard's definition, which for infinity's bits gives the number that rounding treats it as.
double magnitude_by_definition(unsigned bits) {
  const int exponent = static_cast<int>(bits >> 10U);
  const unsigned fraction = bits & 1023U;
  return exponent == 0 ? std::ldexp(fraction, -24) : std::ldexp(1024 + fraction, exponent - 25);
}

TEST(Half, EveryFiniteValueMatchesTheStandardAndConvertsBack) {
  for (unsigned bits = 0; bits < kInfinityBits; ++bits) {
    const double value = magnitude_by_definition(bits);
    ASSERT_EQ(value_of(bits), value);
    ASSERT_EQ(value_of(bits | kSignBit), -value);
    ASSERT_EQ(bits_of(value), bits);
    ASSERT_EQ(bits_of(-value), bits | kSignBit);
  }
}

TEST(Half, RoundsToNearestWithTiesToEvenBetweenEveryPairOfNeighbours) {
  for (unsigned below = 0; below < kInfinityBits; ++below) {
    const double tie = (magnitude_by_definition(below) + magnitude_by_definition(below + 1)) / 2;
    const unsigned even = below + below % 2;
    ASSERT_EQ(bits_of(std::nextafter(tie, 0.0)), below);
    ASSERT_EQ(bits_of(std::nextafter(tie, kInfiniteDouble)), below + 1);
    ASSERT_EQ(bits_of(tie), even);
    ASSERT_EQ(round_to_half(-tie), value_of(even | kSignBit));
  }
}

TEST(Half, KeepsInfinitiesNansAndTheSignOfZero) {
  EXPECT_EQ(value_of(kInfinityBits), kInfiniteDouble);
  EXPECT_EQ(bits_of(-kInfiniteDouble), kInfinityBits | kSignBit);
  EXPECT_EQ(bits_of(1e300), kInfinityBits);
  EXPECT_EQ(bits_of(-1e-300), kSignBit);
  EXPECT_TRUE(std::signbit(value_of(kSignBit)));
  for (unsigned bits = kInfinityBits + 1; bits < kSignBit; ++bits) {
    ASSERT_TRUE(std::isnan(value_of(bits)));
    ASSERT_TRUE(std::isnan(value_of(bits_of(value_of(bits)))));
  }
}

TEST(Half, TheTwoPartsOfAFifthAreTheNearestHalves) {
  EXPECT_EQ(bits_of(0.2), 0x3266U);
  EXPECT_EQ(bits_of(0.2 - smooth::kHalfFifthHigh), 0x0333U);
  EXPECT_EQ(value_of(0x3266), smooth::kHalfFifthHigh);
  EXPECT_EQ(value_of(0x0333), smooth::kHalfFifthLow);
}

}  // namespace
}  // namespace gtune
