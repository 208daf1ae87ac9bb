// Which winners `apply` may run on which data.
#include <gmock/gmock.h>

#include <cmath>

#include "kernels/conv/family.hpp"
#include "tests/kernels/conv/config_of.hpp"

namespace gtune::conv {
namespace {

constexpr int kWidth = 65;
constexpr int kHeight = 41;
constexpr std::size_t kPixels = std::size_t{kWidth} * kHeight;
constexpr Tuning kFft{.variant = Variant::kFft, .tile = 128, .group_mib = 16};
constexpr Tuning kTwoPasses{.variant = Variant::kSeparable};
constexpr Tuning kDirect{.variant = Variant::kGlobal};

/// Two images of noise over [0, 1), of which `change` edits the second.
template <class Change>
bool may_run(const Tuning& tuning, ElementType precision, const std::string& filter, const Change& change) {
  std::vector<double> pixels(2 * kPixels);
  for (std::size_t i = 0; i < pixels.size(); ++i) pixels[i] = random_unit(3, i);
  change(std::span{pixels}.last(kPixels));
  const Workload workload{"conv", {kWidth, kHeight}, precision, 2, {{"filter", filter}, {"border", "zero"}}};
  const Bytes images = convert(std::as_bytes(std::span{pixels}), ElementType::kF64, precision);
  return family().with_default_result(workload, config_of(tuning), images).has_value();
}

void unchanged(std::span<double> /*image*/) {}
auto with_pixel(double value) {
  return [value](std::span<double> image) { image.back() = value; };
}
auto scaled(double factor, std::size_t pixels = kPixels) {
  return [=](std::span<double> image) {
    for (double& pixel : image.first(pixels)) pixel *= factor;
  };
}

TEST(Agreement, AnFftRunsOnOrdinaryFloatsButNotOnThoseThatItWouldSpoil) {
  for (const ElementType precision : {ElementType::kF16, ElementType::kF32, ElementType::kF64}) {
    SCOPED_TRACE(name(precision));
    const auto fft_runs = [&](const auto& change) { return may_run(kFft, precision, "31x31", change); };
    EXPECT_TRUE(fft_runs(unchanged));
    EXPECT_TRUE(fft_runs(scaled(-1000)));
    EXPECT_TRUE(fft_runs(scaled(0)));
    for (const double outlier : {std::nan(""), HUGE_VAL, -HUGE_VAL, 60'000.0})
      EXPECT_FALSE(fft_runs(with_pixel(outlier))) << outlier;
    for (const double darkness : {0.0, 1e-4})
      EXPECT_FALSE(fft_runs(scaled(darkness, kPixels / 2))) << darkness;
  }
  EXPECT_FALSE(may_run(kFft, ElementType::kF32, "31x31", scaled(1e36)));
  EXPECT_FALSE(may_run(kFft, ElementType::kF32, "31x31", scaled(1e-36)));
}

TEST(Agreement, UnderAFilterWithOneStrongTapOneDarkPixelRulesOutAnFft) {
  EXPECT_TRUE(may_run(kFft, ElementType::kF32, "31x31", with_pixel(1e-20)));
  EXPECT_FALSE(may_run(kFft, ElementType::kF32, "[0 1 0]", with_pixel(1e-20)));
}

TEST(Agreement, BytesAreRoundedAsByTheDefault) {
  EXPECT_FALSE(may_run(kFft, ElementType::kU8, "31x31", unchanged));
  EXPECT_FALSE(may_run(kTwoPasses, ElementType::kU8, "box:5", unchanged));
  EXPECT_TRUE(may_run(kDirect, ElementType::kU8, "box:5", unchanged));
  EXPECT_TRUE(may_run(kTwoPasses, ElementType::kU8, "box:9", unchanged));
  EXPECT_FALSE(may_run(kDirect, ElementType::kU8, "box:9", unchanged));
}

TEST(Agreement, TwoPassesStandInForOneUnlessTheFirstCouldOverflow) {
  EXPECT_TRUE(may_run(kTwoPasses, ElementType::kF32, "box:5", scaled(0, kPixels / 2)));
  EXPECT_FALSE(may_run(kTwoPasses, ElementType::kF32, "box:5", scaled(3e38)));
  EXPECT_TRUE(may_run(kDirect, ElementType::kF32, "box:5", with_pixel(std::nan(""))));
}

}  // namespace
}  // namespace gtune::conv
