// Answers that are known without the reference. The reference, the kernels and the CPU version must all give
// them bit for bit.
#include <gtest/gtest.h>

#include <cmath>
#include <limits>

#include "kernels/common/half.hpp"
#include "kernels/reduce/keys.hpp"
#include "tests/kernels/harness/run_job.hpp"
#include "tests/kernels/reduce/cases.hpp"
#include "tests/kernels/reduce/workloads.hpp"

namespace gtune::reduce {
namespace {

constexpr double kNan = std::numeric_limits<double>::quiet_NaN();
constexpr double kInf = std::numeric_limits<double>::infinity();
constexpr std::array kReals{ElementType::kF16, ElementType::kF32, ElementType::kF64};

struct Answers {
  double sum;
  double min;
  double max;
};

Bytes bytes_of(ElementType type, const std::vector<double>& values) {
  return convert(std::as_bytes(std::span{values}), ElementType::kF64, type);
}

void expect_answers(ElementType precision, const Bytes& pixels, const Answers& answers) {
  const std::array by_op{answers.sum, answers.min, answers.max};
  for (const Op op : every<Op>()) {
    const Workload workload =
        workload_of(precision, op, static_cast<std::int64_t>(pixels.size() / element_bytes(precision)));
    SCOPED_TRACE(to_text(workload));
    const harness::Batch expected{
        bytes_of(result_type(problem_of(workload)), {by_op.at(static_cast<std::size_t>(op))})};
    EXPECT_EQ(harness::run_reference(family(), workload, {pixels}), expected);
    EXPECT_EQ(harness::run_cpu_job(family(), workload, {{"threads", 2}}, {pixels}), expected);
    for (const Config& config : cases_for(workload))
      EXPECT_EQ(harness::run_job(family(), workload, config, {pixels}), expected) << to_text(config);
  }
}

/// Several pieces of `background`, with the values in the middle.
Bytes among(ElementType precision, double background, const std::vector<double>& values) {
  std::vector pixels(1100, background);
  std::ranges::copy(values, pixels.begin() + 600);
  return bytes_of(precision, pixels);
}

TEST(ReduceAnswers, OfAFewNumbers) {
  expect_answers(ElementType::kU8, bytes_of(ElementType::kU8, {7, 255, 3, 200}), {465, 3, 255});
  for (const ElementType precision : kReals) {
    expect_answers(precision, bytes_of(precision, {1.5, -4, 0.25}), {-2.25, -4, 1.5});
    expect_answers(precision, among(precision, -2, {-1, -3}), {-2200, -3, -1});
    expect_answers(precision, among(precision, 2, {1, 3}), {2200, 1, 3});
  }
}

TEST(ReduceAnswers, SumsOutgrowTheirPixels) {
  expect_answers(ElementType::kU8, Bytes(5000, std::byte{255}), {1'275'000, 255, 255});
  expect_answers(ElementType::kF16, among(ElementType::kF16, 32768, {}), {36'044'800, 32768, 32768});
}

TEST(ReduceAnswers, ASumOfBytesPassesThirtyTwoBits) {
  const Workload workload = workload_of(ElementType::kU8, Op::kSum, 17'000'000);
  const harness::Batch pixels{Bytes(17'000'000, std::byte{255})};
  const harness::Batch expected{bytes_of(ElementType::kU64, {4'335'000'000})};
  const Config config{{"variant", "collector"}, {"block", 64}, {"loads", 2}, {"steps", 128}};
  EXPECT_EQ(harness::run_job(family(), workload, config, pixels), expected);
  EXPECT_EQ(harness::run_cpu_job(family(), workload, {{"threads", 2}}, pixels), expected);
}

TEST(ReduceAnswers, AnyNanGivesTheOneQuietNan) {
  for (const ElementType precision : kReals) {
    for (const double nan : {kNan, -kNan}) {
      expect_answers(precision, among(precision, 1, {nan}), {kNan, kNan, kNan});
      expect_answers(precision, among(precision, 1, {kInf, nan, -kInf}), {kNan, kNan, kNan});
    }
    // In f64 this NaN can come through the adds unchanged, and would then look like a missing total.
    expect_answers(precision, Bytes(1100 * element_bytes(precision), std::byte{0xff}), {kNan, kNan, kNan});
  }
}

TEST(ReduceAnswers, InfinitiesAreNumbers) {
  for (const ElementType precision : kReals) {
    expect_answers(precision, among(precision, 1, {kInf}), {kInf, 1, kInf});
    expect_answers(precision, among(precision, 1, {kInf, -kInf}), {kNan, -kInf, kInf});
    expect_answers(precision, among(precision, kInf, {}), {kInf, kInf, kInf});
    expect_answers(precision, among(precision, -kInf, {}), {-kInf, -kInf, -kInf});
  }
}

TEST(ReduceAnswers, MinusZeroIsBelowZeroAndNoSum) {
  for (const ElementType precision : kReals) {
    expect_answers(precision, among(precision, 0.0, {-0.0}), {0.0, -0.0, 0.0});
    expect_answers(precision, among(precision, -0.0, {0.0}), {0.0, -0.0, 0.0});
    expect_answers(precision, among(precision, -0.0, {}), {0.0, -0.0, -0.0});
  }
}

TEST(ReduceAnswers, SubnormalsCount) {
  for (const auto& [precision, least] :
       {std::pair{ElementType::kF16, 0x1p-24}, {ElementType::kF32, 0x1p-149}, {ElementType::kF64, 0x1p-1074}})
    expect_answers(precision, among(precision, 0, {3 * least, -least}), {2 * least, -least, 3 * least});
}

TEST(ReduceKeys, EveryHalfComesBackOrBecomesTheQuietNan) {
  const auto expect_round_trips = []<Op Which>() {
    for (unsigned bits = 0; bits <= 0xffff; ++bits) {
      const auto half = static_cast<std::uint16_t>(bits);
      using Order = Keys<Half, Which>;
      ASSERT_EQ(Order::bits_from(Order::key_of(half)), std::isnan(to_double(Half{half})) ? 0x7e00 : half);
    }
  };
  expect_round_trips.operator()<Op::kMin>();
  expect_round_trips.operator()<Op::kMax>();
}

}  // namespace
}  // namespace gtune::reduce
