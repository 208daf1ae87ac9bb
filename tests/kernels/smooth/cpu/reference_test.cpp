#include "kernels/smooth/cpu/smooth_cpu.hpp"

#include <gtest/gtest.h>

#include <cstdint>
#include <vector>

#include "kernels/common/half.hpp"

namespace gtune::smooth {
namespace {

using Bytes = std::vector<std::uint8_t>;

template <typename Pixel>
std::vector<Pixel> smoothed(const Problem& problem, const std::vector<Pixel>& in) {
  std::vector<Pixel> out(in.size());
  reference(problem, std::ssize(in) / problem.width / problem.height,
            reinterpret_cast<const std::byte*>(in.data()), reinterpret_cast<std::byte*>(out.data()));
  return out;
}

TEST(Reference, AnImpulseInACornerWrapsToBothFarEdges) {
  const Problem problem{Arithmetic::kU8, 4, 3, 1};
  EXPECT_EQ(smoothed(problem, Bytes{50, 0, 0, 0, /**/ 0, 0, 0, 0, /**/ 0, 0, 0, 0}),
            (Bytes{10, 10, 0, 10, /**/ 10, 0, 0, 0, /**/ 10, 0, 0, 0}));
  EXPECT_EQ(smoothed(problem, Bytes{0, 0, 0, 0, /**/ 0, 0, 0, 0, /**/ 0, 0, 0, 50}),
            (Bytes{0, 0, 0, 10, /**/ 0, 0, 0, 10, /**/ 10, 0, 10, 10}));
}

TEST(Reference, ASingleRowOrColumnIsItsOwnNeighbour) {
  const std::vector<double> impulse{25, 0, 0, 0, 0};
  EXPECT_EQ(smoothed({Arithmetic::kF64, 5, 1, 1}, impulse), (std::vector<double>{15, 5, 0, 0, 5}));
  EXPECT_EQ(smoothed({Arithmetic::kF64, 1, 5, 2}, impulse), (std::vector<double>{11, 6, 1, 1, 6}));
}

TEST(Reference, BytesRoundToNearestAfterEveryRound) {
  EXPECT_EQ(smoothed({Arithmetic::kU8, 4, 1, 1}, Bytes{3, 0, 0, 0}), (Bytes{2, 1, 0, 1}));
  EXPECT_EQ(smoothed({Arithmetic::kU8, 4, 1, 1}, Bytes{2, 0, 0, 0}), (Bytes{1, 0, 0, 0}));
  // Rounding only at the end would make the first pixel 1, from 1.32.
  EXPECT_EQ(smoothed({Arithmetic::kU8, 4, 1, 2}, Bytes{3, 0, 0, 0}), (Bytes{2, 1, 0, 1}));
}

TEST(Reference, MatlabArithmeticSaturatesTheSum) {
  EXPECT_EQ(smoothed({Arithmetic::kMatlabU8, 1, 1, 1}, Bytes{100, 50, 255}), (Bytes{51, 50, 51}));
  EXPECT_EQ(smoothed({Arithmetic::kU8, 1, 1, 1}, Bytes{100, 50, 255}), (Bytes{100, 50, 255}));
}

TEST(Reference, ZeroRoundsCopy) {
  EXPECT_EQ(smoothed({Arithmetic::kMatlabU8, 3, 1, 0}, Bytes{200, 0, 7}), (Bytes{200, 0, 7}));
}

TEST(Reference, ImagesOfABatchStayApart) {
  EXPECT_EQ(smoothed({Arithmetic::kU8, 2, 1, 1}, Bytes{0, 0, /**/ 50, 0}), (Bytes{0, 0, /**/ 30, 20}));
}

TEST(Reference, SinglePrecisionRoundsOnlyAtTheEnd) {
  const std::vector<float> in{0.1F, 0.7F, 0.3F, 0.9F, 0.2F, 0.6F};
  const auto wide = smoothed({Arithmetic::kF64, 3, 2, 7}, std::vector<double>(in.begin(), in.end()));
  EXPECT_EQ(smoothed({Arithmetic::kF32, 3, 2, 7}, in), std::vector<float>(wide.begin(), wide.end()));
}

TEST(Reference, HalvesAreAddedInTheStatedOrder) {
  // Above 2048 halves step by 2. (2048 + 1) + 1 loses both ones, while 1 + 1 survives: the sum is 2050.
  std::vector<Half> in(9, to_half(1));
  in[3] = to_half(2048);
  EXPECT_EQ(to_double(smoothed({Arithmetic::kF16, 3, 3, 1}, in)[4]), 410);
}

TEST(Reference, AFlatHalfImageDoesNotDarken) {
  const std::vector<Half> flat{to_half(1), to_half(0.75), to_half(0.5), to_half(200)};
  EXPECT_EQ(smoothed({Arithmetic::kF16, 1, 1, 100}, flat), flat);
}

TEST(Reference, AFlatImageOfAnyFiniteValueMovesOnlyByItsRoundings) {
  std::vector<Half> all;
  for (std::uint16_t bits = 0; bits < 0x7c00; ++bits) all.push_back(Half{bits});
  const std::vector<Half> out = smoothed({Arithmetic::kF16, 1, 1, 1}, all);
  for (std::size_t i = 0; i < all.size(); ++i)
    ASSERT_NEAR(to_double(out[i]), to_double(all[i]), to_double(all[i]) * 0x1p-9);
  constexpr double kLargest = std::numeric_limits<double>::max();
  EXPECT_DOUBLE_EQ(smoothed({Arithmetic::kF64, 1, 1, 1}, std::vector{kLargest})[0], kLargest);
}

}  // namespace
}  // namespace gtune::smooth
