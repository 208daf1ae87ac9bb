#include "kernels/elements.hpp"

#include <gmock/gmock.h>

#include <algorithm>
#include <limits>
#include <set>

namespace gtune {
namespace {

using testing::ElementsAre;

constexpr double kInfinity = std::numeric_limits<double>::infinity();
constexpr double kNan = std::numeric_limits<double>::quiet_NaN();

Bytes as(ElementType type, const std::vector<double>& values) {
  return convert(std::as_bytes(std::span{values}), ElementType::kF64, type);
}

std::vector<double> values_of(const Bytes& data, ElementType type) {
  std::vector<double> values(data.size() / element_bytes(type));
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = element_at(data.data(), type, i);
  return values;
}

TEST(Elements, BytesRoundToNearestAndSaturate) {
  EXPECT_THAT(
      values_of(as(ElementType::kU8, {-3, 0.49, 0.5, 254.6, 1e300, kInfinity, kNan}), ElementType::kU8),
      ElementsAre(0, 0, 1, 255, 255, 255, 0));
}

TEST(Elements, AnExactConversionKeepsEveryIntegerOrRefuses) {
  const std::array<std::int64_t, 1> large{(std::int64_t{1} << 62) + 1};
  const auto bytes = std::as_bytes(std::span{large});
  EXPECT_EQ(convert_exactly(bytes, ElementType::kI64, ElementType::kU64), Bytes(bytes.begin(), bytes.end()));
  const auto converts = [](double value, ElementType to) {
    try {
      return element_at(convert_exactly(as(ElementType::kF64, {value}), ElementType::kF64, to).data(), to,
                        0) == value;
    } catch (const std::runtime_error&) {
      return false;
    }
  };
  EXPECT_TRUE(converts(-128, ElementType::kI8) && converts(65535, ElementType::kU16) &&
              converts(1, ElementType::kBool));
  for (const double value : {128.0, -129.0, 0.5, std::nan("")})
    EXPECT_FALSE(converts(value, ElementType::kI8)) << value;
  EXPECT_THROW(convert_exactly(as(ElementType::kF64, {1e300}), ElementType::kF64, ElementType::kF32),
               std::runtime_error);
  EXPECT_FALSE(converts(-1, ElementType::kU32));
  EXPECT_FALSE(converts(2, ElementType::kBool));
  EXPECT_EQ(convert_exactly(as(ElementType::kF32, {3, 4}), ElementType::kF32, ElementType::kC128),
            as(ElementType::kF64, {3, 0, 4, 0}));
  EXPECT_EQ(convert_exactly(as(ElementType::kF32, {3, 4}), ElementType::kC64, ElementType::kC128),
            as(ElementType::kF64, {3, 4}));
}

TEST(Elements, FloatsRoundToTheirOwnPrecision) {
  EXPECT_THAT(values_of(as(ElementType::kF16, {2049, 2051, -0x1p-24, 1e5}), ElementType::kF16),
              ElementsAre(2048, 2052, -0x1p-24, kInfinity));
  EXPECT_THAT(values_of(as(ElementType::kF32, {0.1}), ElementType::kF32), ElementsAre(double{0.1F}));
}

TEST(Elements, WideningAndNarrowingAgainLosesNothing) {
  for (const ElementType type : pixel_types()) {
    const Bytes data = random_elements(type, 1000, 1);
    EXPECT_EQ(convert(convert(data, type, ElementType::kF64), ElementType::kF64, type), data) << name(type);
  }
}

TEST(Elements, AreReadAtAnyAddress) {
  Bytes shifted = as(ElementType::kF64, {1.5, -2.25});
  shifted.insert(shifted.begin(), std::byte{});
  EXPECT_EQ(element_at(shifted.data() + 1, ElementType::kF64, 1), -2.25);
}

TEST(Elements, RandomOnesDependOnTheSeedButNotOnTheLength) {
  for (const ElementType type : pixel_types()) {
    const Bytes shorter = random_elements(type, 100, 7);
    const Bytes longer = random_elements(type, 10001, 7);
    EXPECT_TRUE(std::equal(shorter.begin(), shorter.end(), longer.begin())) << name(type);
    EXPECT_NE(random_elements(type, 100, 8), shorter) << name(type);
  }
}

TEST(Elements, RandomOnesFillTheirRange) {
  const std::vector<double> bytes = values_of(random_elements(ElementType::kU8, 100000, 1), ElementType::kU8);
  EXPECT_EQ(std::set(bytes.begin(), bytes.end()).size(), 256);
  for (const ElementType type : {ElementType::kF16, ElementType::kF32, ElementType::kF64}) {
    const auto [least, most] = std::ranges::minmax(values_of(random_elements(type, 100000, 1), type));
    EXPECT_TRUE(least >= 0 && least < 0.01 && most > 0.99 && most <= 1)
        << name(type) << ' ' << least << ' ' << most;
  }
}

TEST(Elements, TheLargestMagnitudeIgnoresSignsInfinitiesAndNans) {
  EXPECT_EQ(largest_magnitude(as(ElementType::kF32, {1, -3, kNan, -kInfinity, 2}), ElementType::kF32), 3);
  EXPECT_EQ(largest_magnitude({}, ElementType::kU8), 0);
}

}  // namespace
}  // namespace gtune
