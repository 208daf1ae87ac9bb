#include <gtest/gtest.h>

#include <limits>

#include "tests/kernels/harness/registry.hpp"

#include "kernels/dataset.hpp"
#include "kernels/probes/compare.cuh"
#include "kernels/probes/probes.hpp"
#include "kernels/smooth/cuda/plain.cuh"
#include "tests/families/planted/clamping.cuh"
#include "tests/families/test_families.hpp"
#include "tests/kernels/harness/device_buffer.hpp"
#include "tests/kernels/harness/run_job.hpp"

#define PLANTED_KERNELS(A)                                           \
  GTUNE_HOST_KERNEL(gtune::smooth::plain<gtune::smooth::A, 1>);      \
  GTUNE_HOST_KERNEL(gtune::planted::clamping<gtune::smooth::A, 1>);  \
  GTUNE_HOST_KERNEL(gtune::planted::clamping<gtune::smooth::A, 12>); \
  GTUNE_HOST_KERNEL(gtune::planted::clamping<gtune::smooth::A, 15>)

PLANTED_KERNELS(U8);
PLANTED_KERNELS(MatlabU8);
PLANTED_KERNELS(F16);
PLANTED_KERNELS(F32);
PLANTED_KERNELS(F64);
GTUNE_HOST_KERNEL(gtune::probes::compare<unsigned char>);
GTUNE_HOST_KERNEL(gtune::probes::compare<unsigned short>);
GTUNE_HOST_KERNEL(gtune::probes::compare<float>);
GTUNE_HOST_KERNEL(gtune::probes::compare<double>);

namespace gtune::harness {
namespace {

using probes::Comparison;

struct Extras {
  const double* exact = nullptr;
  unsigned long long first = 0;
};

Comparison compare(ElementType type, const Bytes& actual, const Bytes& expected, double tolerance,
                   const Extras& extras = {}) {
  const unsigned long long count = actual.size() / element_bytes(type);
  Comparison result{};
  HostBackend{{Order::kShuffled}}.launch(probes::compare_kernel(type), {{2}, {64}}, nullptr, actual.data(),
                                         expected.data(), extras.exact, count, extras.first, tolerance,
                                         &result);
  return result;
}

Bytes as(ElementType type, const std::vector<double>& values) {
  return convert(std::as_bytes(std::span{values}), ElementType::kF64, type);
}

class Compare : public testing::TestWithParam<ElementType> {};
INSTANTIATE_TEST_SUITE_P(Harness, Compare, testing::ValuesIn(pixel_types()),
                         [](const auto& each) { return std::string{name(each.param)}; });

TEST(CompareBytes, AllowEitherNeighbourOnlyNearATieAndOnlyWithATolerance) {
  const std::vector<double> exact{10.499, 10.4, 10.499, 300};
  const Bytes expected = as(ElementType::kU8, exact);
  const Bytes actual = as(ElementType::kU8, {11, 11, 9, 255});

  EXPECT_EQ(compare(ElementType::kU8, actual, expected, 0.01, {exact.data()}).mismatches, 2);
  EXPECT_EQ(compare(ElementType::kU8, actual, expected, 0, {exact.data()}).mismatches, 3);
  Dataset dataset{{{}, {{"out", ElementType::kU8, {4}}}}, {},  {expected},
                  {as(ElementType::kF64, exact)},         255, 0.01};
  EXPECT_EQ(gtune::compare(actual, dataset, 0).mismatches, 2);
  dataset.tolerance = 0;
  EXPECT_EQ(gtune::compare(actual, dataset, 0).mismatches, 3);
}

TEST(CompareBytes, FindOneWrongByteAnywhereInALaterRepeat) {
  constexpr std::size_t kPeriod = 600'001;
  const Dataset dataset{
      {{}, {{"out", ElementType::kU8, {kPeriod}}}}, {}, {Bytes(kPeriod)}, {Bytes(8 * kPeriod)}};
  for (const std::size_t wrong : {kPeriod, kPeriod + 300'000, 3 * kPeriod - 1}) {
    Bytes actual(3 * kPeriod);
    actual[wrong] = std::byte{1};
    const Comparison found = gtune::compare(actual, dataset, 0);
    EXPECT_EQ(found.mismatches, 1);
    EXPECT_EQ(found.last_mismatch, wrong);
  }
}

TEST_P(Compare, CountsWhatLiesPastTheToleranceAndNamesTheLast) {
  const std::vector<double> expected(301, 10);
  std::vector<double> actual = expected;
  actual[0] = 13;
  actual[128] = actual[257] = 7;
  actual[300] = 12;
  const Comparison result =
      compare(GetParam(), as(GetParam(), actual), as(GetParam(), expected), 2, {.first = 1ULL << 33U});
  EXPECT_EQ(result.mismatches, 3);
  EXPECT_EQ(result.last_mismatch, (1ULL << 33U) + 257);
}

TEST_P(Compare, FindsTheLargestErrorWhereverItIs) {
  const Bytes tens = as(GetParam(), std::vector<double>(200, 10));
  for (const std::size_t worst : {0, 31, 77, 199}) {
    std::vector<double> exact(200, 10.125);
    exact[worst] = 9.5;
    const Comparison result = compare(GetParam(), tens, tens, 0, {exact.data()});
    EXPECT_EQ(result.mismatches, 0);
    EXPECT_EQ(std::bit_cast<double>(result.error_bits), 0.5) << worst;
  }
}

TEST(CompareFloats, ANanMatchesOnlyANanAndAnInfinityOnlyItself) {
  constexpr double kNan = std::numeric_limits<double>::quiet_NaN();
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  for (const ElementType type : {ElementType::kF16, ElementType::kF32, ElementType::kF64}) {
    const Bytes special = as(type, {kNan, kInfinity, -kInfinity, 1});
    EXPECT_EQ(compare(type, special, special, 0).mismatches, 0);
    EXPECT_EQ(compare(type, special, as(type, {1, -kInfinity, 1, kNan}), 1e30).mismatches, 4);
  }
}

std::vector<Workload> verified_workloads() {
  std::vector<Workload> all{
      {"planted", {64, 64}, ElementType::kU8, 1, {{"rounds", 10}, {"arithmetic", "matlab"}}}};
  for (const ElementType precision : pixel_types()) {
    for (const int rounds : {10, 100})
      all.push_back({"planted", {64, 64}, precision, 1, {{"rounds", rounds}}});
  }
  return all;
}

std::string workload_name(const testing::TestParamInfo<std::size_t>& each) {
  const Workload workload = verified_workloads()[each.param];
  const std::string arithmetic{workload.settings.contains("arithmetic") ? "matlab"
                                                                        : name(workload.precision)};
  return arithmetic + '_' + to_text(workload.settings.at("rounds")) + "_rounds";
}

/// smooth's tolerance, on the input that a sweep uses, against mistakes that are easy to make.
class Verification : public testing::TestWithParam<std::size_t> {
 protected:
  [[nodiscard]] unsigned long long mismatches_in(const Bytes& output) const {
    return compare(workload_.precision, output, expected_[0], allowed_gap(family_, workload_, inputs_))
        .mismatches;
  }
  [[nodiscard]] unsigned long long mismatches_of(const Config& config) const {
    return mismatches_in(run_job(family_, workload_, config, inputs_)[0]);
  }

  const Family& family_ = planted_family();
  const Workload workload_ = verified_workloads()[GetParam()];
  const Batch inputs_ = random_inputs(family_, workload_);
  const Batch expected_ = run_reference(family_, workload_, inputs_);
};
INSTANTIATE_TEST_SUITE_P(Harness, Verification, testing::Range(std::size_t{0}, verified_workloads().size()),
                         workload_name);

TEST_P(Verification, AcceptsTheRightKernel) { EXPECT_EQ(mismatches_of({{"variant", "right"}}), 0); }

TEST_P(Verification, RefusesASkippedRound) { EXPECT_GT(mismatches_of({{"variant", "skipped_round"}}), 0); }

TEST_P(Verification, RefusesAClampOnOneEdgeOneAxisOrAllRound) {
  for (const int edges : {planted::kLeft, planted::kTop + planted::kBottom, planted::kAllEdges}) {
    EXPECT_GT(mismatches_of({{"variant", "wrong_wrap"}, {"edges", edges}}), 0) << edges;
  }
}

TEST_P(Verification, RefusesEveryPixelThatIsStillPoison) {
  EXPECT_EQ(mismatches_in(Bytes(expected_[0].size(), kPoison)), workload_.size.elements());
}

}  // namespace
}  // namespace gtune::harness
