#include "kernels/conv/filter_setting.hpp"

#include <gmock/gmock.h>

#include <numeric>

#include "kernels/conv/factors.hpp"
#include "kernels/conv/problem.hpp"
#include "tests/db/scratch.hpp"

namespace gtune::conv {
namespace {

using testing::DoubleNear;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Pointwise;

std::string read(const std::string& text) { return filter_setting("3x3").read(text); }
Filter stored(const std::string& text) { return filter_of({.settings = {{"filter", text}}}); }
double sum_of(const Filter& filter) { return std::accumulate(filter.taps.begin(), filter.taps.end(), 0.0); }

/// By elimination with partial pivoting.
bool has_full_rank(Filter square) {
  const auto at = [&](int y, int x) -> double& { return square.taps[y * square.width + x]; };
  for (int step = 0; step < square.width; ++step) {
    for (int y = step + 1; y < square.height; ++y) {
      if (std::abs(at(y, step)) > std::abs(at(step, step)))
        std::swap_ranges(&at(y, 0), &at(y, 0) + square.width, &at(step, 0));
      const double factor = at(y, step) / at(step, step);
      for (int x = step; x < square.width; ++x) at(y, x) -= factor * at(step, x);
    }
    if (std::abs(at(step, step)) < 1e-9) return false;
  }
  return true;
}

TEST(FilterSetting, RandomTapsShowAMissingFlipOrALostTap) {
  for (const auto& [width, height] : {std::pair{2, 1}, {1, 3}, {3, 3}, {7, 5}, {256, 256}, {4095, 16}}) {
    const Filter filter = stored(read(std::to_string(width) + "x" + std::to_string(height)));
    ASSERT_EQ(std::pair(filter.width, filter.height), std::pair(width, height));
    ASSERT_EQ(std::ssize(filter.taps), width * height);
    EXPECT_NEAR(sum_of(filter), 1, 1e-12);
    EXPECT_GT(*std::ranges::min_element(filter.taps), 0.2 / width / height);
    double asymmetry = 0;
    for (int at = 0; at < width * height; ++at)
      asymmetry += std::abs(filter.taps[at] - filter.taps.rbegin()[at]);
    EXPECT_GT(asymmetry, 0.1) << width << "x" << height;
  }
}

TEST(FilterSetting, RandomTapsHaveFullRank) {
  for (const char* shape : {"2x2", "3x3", "5x5", "7x7", "15x15", "31x31"})
    EXPECT_TRUE(has_full_rank(stored(shape))) << shape;
  EXPECT_FALSE(has_full_rank(stored("[1 2; 2 4]")));
}

TEST(FilterSetting, RandomTapsNeverChange) {
  EXPECT_THAT(stored("2x1").taps, ElementsAre(0.5939344995000588, 0.4060655004999412));
}

TEST(FilterSetting, AGaussianHasTheSizeOfImgaussfiltsAndFactors) {
  // From OpenCV's getGaussianKernel(3, 0.5).
  constexpr double kCorner = 0.011343736558495075;
  constexpr double kEdge = 0.0838195058022106;
  EXPECT_THAT(stored("gaussian:0.5").taps,
              Pointwise(DoubleNear(1e-15), {kCorner, kEdge, kCorner, kEdge, 0.6193470305571773, kEdge,
                                            kCorner, kEdge, kCorner}));
  for (const auto& [sigma, side] : {std::pair{1e-300, 3}, {1, 5}, {1.1, 7}, {2, 9}, {kMaxSigma, 255}}) {
    const Filter filter = gaussian(sigma);
    EXPECT_EQ(std::pair(filter.width, filter.height), std::pair(side, side));
    EXPECT_NEAR(sum_of(filter), 1, 1e-12);
    EXPECT_TRUE(factors_of(filter, ElementType::kF64)) << sigma;
  }
  for (const double sigma : {0.0, -1.0, 64.0, std::nan("")}) EXPECT_TRUE(gaussian(sigma).taps.empty());
}

TEST(FilterSetting, TheSameTapsHaveOneText) {
  const ScratchFolder folder;
  const std::string canonical = "3x2[0.1 0 -2;1e-07 4 0.5]";
  for (const std::string& text :
       {canonical, std::string{"[.1 -0 -2; 0.0000001 4 .5;]"}, std::string{"[0.2,0,-4;2e-7, 8, 1] / 2"},
        folder.write("3x2.csv", "0,1;0;-2\r\n1E-07;4;0,5\r\n").string(),
        folder.write("taps[1].txt", "1.000000000000000056e-01 -0.0 -2\n9.999999999999999547e-08 4 .5")
            .string()}) {
    EXPECT_EQ(read(text), canonical) << text;
  }
  EXPECT_THAT(stored(canonical).taps, ElementsAre(0.1, 0, -2, 1e-7, 4, 0.5));
  EXPECT_EQ(read("[1,10]"), "2x1[1 10]");
  EXPECT_EQ(read("[1;10]"), "1x2[1;10]");
  EXPECT_EQ(stored(read("[1 1]/3")).taps[0], 1.0 / 3);
  EXPECT_EQ(read("07x5"), "7x5");
  EXPECT_EQ(read("gaussian:2.0"), read("gaussian:2"));
}

TEST(FilterSetting, RefusalsNameTheCause) {
  std::string too_wide = "[";
  for (int at = 0; at <= kMaxFilterSide; ++at) too_wide += "1 ";
  const std::vector<std::pair<std::string, std::string>> cases{{"0x3", "1 to 4095"},
                                                               {"4096x1", "1 to 4095"},
                                                               {"257x256", "at most 65536"},
                                                               {"99999999999999999999x2", "1 to 4095"},
                                                               {too_wide + "]", "it is 4096x1"},
                                                               {"gaussian:0", "above 0"},
                                                               {"gaussian:64", "at most 63.5"},
                                                               {"gaussian:nan", "above 0"},
                                                               {"gaussian", "gaussian:SIGMA"},
                                                               {"3x3x3", "no such file"},
                                                               {"", "no such file"},
                                                               {"[1 2", "] is missing"},
                                                               {"[]", "no numbers"},
                                                               {"[1 2; 3]", "has 1 number"},
                                                               {"[1,,2]", "empty"},
                                                               {"[1 2]/0", "other than 0"},
                                                               {"[1 2]*3", "may follow"},
                                                               {"[1e39]", "range of f32"},
                                                               {"[1e30]/1e-300", "range of f32"},
                                                               {"2x2[1 2]", "its matrix is 2x1"}};
  for (const auto& bad : cases)
    EXPECT_THAT(refusal_of([&] { return read(bad.first); }), HasSubstr(bad.second));
}

TEST(FilterSetting, AStoredValueIsNeverAFile) {
  const ScratchFolder folder;
  const std::string file = folder.write("taps.csv", "1,2,1");
  EXPECT_THAT(refusal_of([&] { return stored(file); }), HasSubstr("a stored filter is"));
  EXPECT_THROW(filter_of({}), InputError);
}

TEST(BorderSetting, NamesEachBorder) {
  EXPECT_EQ(border_setting(Border::kWrap).default_value, Value{"wrap"});
  EXPECT_THAT(border_setting(Border::kZero).choices, ElementsAre("zero", "replicate", "wrap", "symmetric"));
  EXPECT_EQ(border_of({.settings = {{"border", "symmetric"}}}), Border::kSymmetric);
  EXPECT_THROW(border_of({.settings = {{"border", "mirror"}}}), InputError);
}

}  // namespace
}  // namespace gtune::conv
