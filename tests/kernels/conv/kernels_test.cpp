#include <gmock/gmock.h>

#include "kernels/conv/cpu/conv_cpu.hpp"
#include "kernels/probes/comparison.hpp"
#include "tests/kernels/conv/cases.hpp"

namespace gtune::conv {
namespace {

using harness::Batch;
using testing::ElementsAre;
using testing::ElementsAreArray;

class ConvKernel : public testing::TestWithParam<Case> {
 protected:
  static const std::string& first_filter() { return GetParam().filters.front(); }

  /// The cases rotate through the thread orders, because all orders on every shape would take three times as
  /// long.
  void expect_right(const Shape& shape, const std::string& filter, Border border,
                    harness::Misalignment misalignment = {}) {
    const Workload workload = workload_of(GetParam().precision, shape, filter, border);
    EXPECT_TRUE(is_right(workload, GetParam().tuning, telling_inputs(workload),
                         static_cast<harness::Order>(runs_++ % 3), misalignment));
  }

  /// Aligned rows, with one block that touches no edge and a last one that is not full.
  static Shape ordinary_shape() {
    const Tuning& t = GetParam().tuning;
    if (!is_tiled_in_registers(t)) return {40, 35};
    if (t.staging == Staging::kNone) return {2 * kWarpSize * t.columns + 16, 2 * t.rows + 15};
    if (t.variant == Variant::kSeparable && t.staging == Staging::kShared)
      return {2 * kSeparableLanesAcross * t.warps_x * t.columns + 8, 4 * t.warps_y * t.rows + 11};
    return {2 * t.warps_x * t.columns + 12, 2 * t.warps_y * kWarpSize + 5};
  }

 private:
  unsigned runs_ = 0;
};

INSTANTIATE_TEST_SUITE_P(Each, ConvKernel, testing::ValuesIn(cases()),
                         [](const auto& each) { return each.param.name; });

TEST_P(ConvKernel, IsRightWithEveryBorder) {
  for (const Border border : every<Border>()) expect_right(ordinary_shape(), first_filter(), border);
}

TEST_P(ConvKernel, IsRightWithEvenAndOblongFilters) {
  for (const std::string& filter : GetParam().filters) {
    expect_right({48, 9}, filter, Border::kSymmetric);
    expect_right({21, 5}, filter, Border::kZero);
  }
}

TEST_P(ConvKernel, IsRightOnImagesSmallerThanTheFilter) {
  for (const Border border : every<Border>()) {
    for (const Shape& shape : {Shape{1, 1, 3}, {2, 3}, {4, 2}, {8, 1}, {1, 9}})
      expect_right(shape, first_filter(), border);
  }
}

TEST_P(ConvKernel, TakesOddWidthsUnalignedPointersAndBatches) {
  const Shape shape = ordinary_shape();
  expect_right({shape.width - 3, shape.height}, first_filter(), Border::kWrap);
  expect_right({32, 5, 3}, first_filter(), Border::kReplicate, {1, 0});
  expect_right({32, 5, 7}, first_filter(), Border::kZero, {0, 1});
}

Batch batch_of(const std::vector<double>& values, ElementType precision) {
  return {convert(std::as_bytes(std::span{values}), ElementType::kF64, precision)};
}

std::vector<double> result_of(const Case& each, const Shape& shape, const std::string& filter,
                              const std::vector<double>& pixels, Border border = Border::kZero) {
  const Bytes out = harness::run_job(family(), workload_of(each.precision, shape, filter, border),
                                     config_of(each.tuning), batch_of(pixels, each.precision))[0];
  std::vector<double> values;
  for (std::size_t i = 0; i < pixels.size(); ++i) values.push_back(element_at(out.data(), each.precision, i));
  return values;
}

class FloatKernel : public ConvKernel {};

std::vector<Case> float_cases() {
  std::vector<Case> chosen = cases();
  std::erase_if(chosen, [](const Case& each) { return each.precision == ElementType::kU8; });
  return chosen;
}

INSTANTIATE_TEST_SUITE_P(Each, FloatKernel, testing::ValuesIn(float_cases()),
                         [](const auto& each) { return each.param.name; });

TEST_P(FloatKernel, SpreadsAnInfinityNoFurtherThanTheFilterReaches) {
  const Case& each = GetParam();
  constexpr int kSide = 32;
  std::vector<double> pixels(std::size_t{2} * kSide * kSide, 1);
  pixels[kSide * kSide / 2 + kSide / 2] = HUGE_VAL;
  const std::vector<double> out = result_of(each, {kSide, kSide, 2}, first_filter(), pixels);
  const auto is_spoilt = [](double value) { return !std::isfinite(value); };
  EXPECT_TRUE(std::none_of(out.begin() + std::ssize(out) / 2, out.end(), is_spoilt)) << "in the other image";
  const auto taps = std::ssize(filter_of(workload_of(each.precision, {}, first_filter())).taps);
  EXPECT_EQ(std::ranges::count_if(out, is_spoilt), taps);
}

TEST_P(FloatKernel, KeepsEachPixelsDigitsWhateverTheOtherPixelsAre) {
  const Case& each = GetParam();
  const auto pick = [&](double f16, double f32, double f64) {
    return each.precision == ElementType::kF16 ? f16 : each.precision == ElementType::kF32 ? f32 : f64;
  };
  const double huge = pick(6e4, 3e38, 1.7e308);
  const double tiny = pick(1e-3, 1e-36, 1e-305);
  const Shape shape{28, 20};
  const Workload workload = workload_of(each.precision, shape, first_filter(), Border::kReplicate);
  const double gain = gain_of(filter_of(workload));
  for (const auto& [background, spike] :
       {std::pair{1.0, nan("")}, {tiny, huge / gain}, {0, huge / gain}, {huge / gain, 0}, {tiny, 0}}) {
    std::vector<double> pixels(std::size_t{28} * 20);
    for (std::size_t i = 0; i < pixels.size(); ++i) pixels[i] = background * (0.5 + random_unit(1, i) / 2);
    pixels[5 * 28 + 6] = spike;
    const std::vector<double> out = result_of(each, shape, first_filter(), pixels, Border::kReplicate);
    const Bytes expected = harness::run_reference(family(), workload, batch_of(pixels, each.precision))[0];
    for (std::size_t i = 0; i < out.size(); ++i) {
      const double right = element_at(expected.data(), each.precision, i);
      ASSERT_LE(probes::gap_between(out[i], right),
                std::isnan(right) ? 0 : std::abs(right) * pick(2e-3, 1e-4, 1e-10))
          << "pixel " << i << " with " << spike << " among " << background;
    }
  }
}

TEST(ConvFactors, KeepATapThatIsTinyBesideTheOthers) {
  const Filter filter{2, 2, {1, 0, 0, 1e-18}};
  EXPECT_FALSE(factors_of(filter, ElementType::kF32));
  EXPECT_FALSE(factors_of(filter, ElementType::kF64));
  EXPECT_TRUE(factors_of(filter, ElementType::kU8));
}

TEST(ConvByHand, IsMatlabsConv2Same) {
  for (const char* name :
       {"global_f32", "constant_u8", "shared_f16", "shared_tile_f64", "row_f32", "fft_u8"}) {
    SCOPED_TRACE(name);
    const Case& each = case_named(name);
    EXPECT_THAT(result_of(each, {4, 1}, "[1 10]", {1, 2, 3, 4}), ElementsAre(12, 23, 34, 40));
    EXPECT_THAT(result_of(each, {1, 4}, "[1;10]", {1, 2, 3, 4}), ElementsAre(12, 23, 34, 40));
    EXPECT_THAT(result_of(each, {3, 3}, "[1 2 3;4 5 6;7 8 9]", {0, 0, 0, 0, 1, 0, 0, 0, 0}),
                ElementsAre(1, 2, 3, 4, 5, 6, 7, 8, 9));
  }
}

TEST(ConvByHand, ExtendsTheImageAsEachBorderSays) {
  const auto shifted = [](Border border) {
    return result_of(case_named("row_u8"), {4, 1}, "[0 0 0 0 1]", {1, 2, 3, 4}, border);
  };
  EXPECT_THAT(shifted(Border::kZero), ElementsAre(0, 0, 1, 2));
  EXPECT_THAT(shifted(Border::kReplicate), ElementsAre(1, 1, 1, 2));
  EXPECT_THAT(shifted(Border::kWrap), ElementsAre(3, 4, 1, 2));
  EXPECT_THAT(shifted(Border::kSymmetric), ElementsAre(2, 1, 1, 2));
}

TEST(ConvByHand, RoundsByteTiesUpAndSaturates) {
  std::vector<double> pixels;
  std::vector<double> halves;
  for (int i = 0; i < 256; ++i) {
    pixels.push_back(i * 37 % 256);
    halves.push_back(std::ceil(pixels.back() / 2));
  }
  for (const char* name : {"constant_u8", "row_u8", "fft_u8"}) {
    SCOPED_TRACE(name);
    EXPECT_THAT(result_of(case_named(name), {16, 16}, "[0 0.5 0]", pixels), ElementsAreArray(halves));
    EXPECT_THAT(result_of(case_named(name), {3, 1}, "[-1 2]", {200, 10, 100}), ElementsAre(255, 0, 200));
  }
}

TEST(ConvTolerance, CatchesOneDroppedOrTransposedTapOf31x31) {
  for (const ElementType precision : {ElementType::kU8, ElementType::kF32, ElementType::kF64}) {
    const Workload workload = workload_of(precision, {40, 40}, "31x31", Border::kWrap);
    const Batch inputs = telling_inputs(workload);
    const auto passes = [&](const auto& change) {
      Problem problem = problem_of(workload);
      change(problem.filter.taps);
      Batch outputs = inputs;
      reference(problem, 1, inputs[0].data(), outputs[0].data());
      return static_cast<bool>(harness::matches_reference(family(), workload, inputs, outputs));
    };
    EXPECT_TRUE(passes([](auto&) {}));
    EXPECT_FALSE(passes([](auto& taps) { *std::ranges::min_element(taps) = 0; }));
    EXPECT_FALSE(passes([](auto& taps) { std::swap(taps[1], taps[31]); }));
  }
}

}  // namespace
}  // namespace gtune::conv
