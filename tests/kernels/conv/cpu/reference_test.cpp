#include "kernels/conv/cpu/conv_cpu.hpp"

#include <gtest/gtest.h>

#include "kernels/conv/filter_setting.hpp"

namespace gtune::conv {
namespace {

using Numbers = std::vector<double>;

enum class Sums : std::uint8_t { kWide, kDirect, kFactored };

Numbers convolved(ElementType precision, int width, const Numbers& image, const Filter& filter,
                  Border border = Border::kZero, Sums sums = Sums::kWide, int images = 1) {
  const Problem problem{precision, width, static_cast<int>(image.size()) / width / images, filter, border};
  const Bytes in = convert(std::as_bytes(std::span{image}), ElementType::kF64, precision);
  Bytes out(in.size());
  if (sums == Sums::kWide) {
    reference(problem, images, in.data(), out.data());
  } else {
    ordered_reference(problem, sums == Sums::kFactored, images, in.data(), out.data());
  }
  Numbers result;
  for (std::size_t at = 0; at < image.size(); ++at) result.push_back(element_at(out.data(), precision, at));
  return result;
}

void expect_in_every_way(int width, const Numbers& image, const Filter& filter, Border border,
                         const Numbers& expected, int images = 1) {
  for (const ElementType precision : pixel_types()) {
    Numbers saturated = expected;
    for (double& pixel : saturated) pixel = precision == ElementType::kU8 ? std::min(pixel, 255.0) : pixel;
    for (const Sums sums : {Sums::kWide, Sums::kDirect, Sums::kFactored}) {
      EXPECT_EQ(convolved(precision, width, image, filter, border, sums, images), saturated)
          << name(precision) << " " << name(border);
    }
  }
}

TEST(Reference, FlipsAndCentresAnEvenFilterAsConv2Does) {
  expect_in_every_way(4, {1, 2, 3, 4}, {2, 1, {1, 10}}, Border::kZero, {12, 23, 34, 40});
  expect_in_every_way(1, {1, 2, 3, 4}, {1, 2, {1, 10}}, Border::kZero, {12, 23, 34, 40});
  expect_in_every_way(2, {1, 2, 3, 4}, {2, 2, {1, 2, 4, 8}}, Border::kZero, {26, 24, 40, 32});
}

TEST(Reference, KeepsTheImagesOfABatchApart) {
  expect_in_every_way(1, {1, 2, 3, 4}, {1, 2, {1, 10}}, Border::kWrap, {12, 21, 34, 43}, 2);
}

// The answers in the next two tests are those of SciPy 1.17's ndimage.convolve.
TEST(Reference, ExtendsEachKindOfBorder) {
  const Numbers image{3, 1, 4, 1, 5, 9, 2, 6, 5, 3, 5, 8};
  const Filter filter{3, 2, {1, 2, 3, -4, 5, 7}};
  expect_in_every_way(4, image, filter, Border::kZero, {30, 45, 60, 51, 2, 98, 76, 75, 13, 30, 14, 75});
  expect_in_every_way(4, image, filter, Border::kReplicate, {66, 45, 60, 53, 52, 98, 76, 59, 76, 56, 41, 82});
  expect_in_every_way(4, image, filter, Border::kWrap, {55, 45, 60, 44, 68, 98, 76, 60, 79, 45, 26, 72});
}

TEST(Reference, RepeatsTheBorderUnderAFilterLargerThanTheImage) {
  const Numbers image{1, 2, 4, 8, 3, 0};
  Filter filter{8, 5, {}};
  for (int at = 0; at < 40; ++at) filter.taps.push_back(at * at % 7);
  expect_in_every_way(3, image, filter, Border::kZero, {55, 38, 8, 38, 8, 14});
  expect_in_every_way(3, image, filter, Border::kReplicate, {240, 210, 176, 254, 198, 159});
  expect_in_every_way(3, image, filter, Border::kWrap, {243, 216, 218, 249, 245, 251});
  expect_in_every_way(3, image, filter, Border::kSymmetric, {256, 255, 251, 204, 200, 233});
}

TEST(Reference, RoundsHalvesOfBytesUpAndSaturates) {
  EXPECT_EQ(convolved(ElementType::kU8, 4, {1, 3, 5, 255}, {1, 1, {0.5}}), (Numbers{1, 2, 3, 128}));
  EXPECT_EQ(convolved(ElementType::kU8, 1, {1}, {1, 1, {0x1.fffffffffffffp-2}}), Numbers{0});
  EXPECT_EQ(convolved(ElementType::kU8, 3, {200, 0, 90}, {2, 1, {-1, 2}}), (Numbers{255, 0, 180}));
}

TEST(Reference, SumsInF64WhereTheOrderedOneSumsInF32InMemoryOrder) {
  const auto middle = [](const Numbers& image, Sums sums) {
    return convolved(ElementType::kF32, 3, image, {3, 1, {1, 1, 1}}, Border::kZero, sums)[1];
  };
  EXPECT_EQ(middle({1, 0x1p30, -0x1p30}, Sums::kWide), 1);
  EXPECT_EQ(middle({1, 0x1p30, -0x1p30}, Sums::kDirect), 0);
  EXPECT_EQ(middle({0x1p30, -0x1p30, 1}, Sums::kDirect), 1);
}

TEST(OrderedReference, DoesNotRoundProducts) {
  const double near_one = 1 + 0x1p-13;
  EXPECT_EQ(convolved(ElementType::kF32, 2, {1 + 0x1p-12, near_one}, {2, 1, {near_one, -1}}, Border::kZero,
                      Sums::kDirect)[0],
            0x1p-26);
}

TEST(OrderedReference, FactoredGoesAlongTheRowsFirstAndKeepsTheirFractions) {
  const Filter ones{2, 2, {1, 1, 1, 1}};
  const Numbers image{1, 0, 0x1p30, -0x1p30};
  EXPECT_EQ(convolved(ElementType::kF32, 2, image, ones, Border::kZero, Sums::kFactored)[0], 1);
  EXPECT_EQ(convolved(ElementType::kF32, 2, image, ones, Border::kZero, Sums::kDirect)[0], 0);
  EXPECT_EQ(
      convolved(ElementType::kU8, 2, {0, 1, 0, 1}, {2, 2, {1, 4, 1, 4}}, Border::kZero, Sums::kFactored)[0],
      2);
}

}  // namespace
}  // namespace gtune::conv
