#include <gtest/gtest.h>

#include <cmath>
#include <set>

#include "tests/kernels/harness/run_job.hpp"
#include "tests/kernels/reduce/cases.hpp"
#include "tests/kernels/reduce/workloads.hpp"

namespace gtune::reduce {
namespace {

using harness::Order;

/// Values of both signs and many magnitudes, so that another order of adding gives other bits.
Bytes touchy_pixels(const Workload& workload) {
  std::vector<double> values(static_cast<std::size_t>(workload.size.width()));
  for (std::size_t i = 0; i < values.size(); ++i)
    values[i] = std::ldexp(random_unit(1, i) - 0.5, static_cast<int>(random_unit(2, i) * 24) - 10);
  return convert(std::as_bytes(std::span{values}), ElementType::kF64, workload.precision);
}

/// The sums of one image in several thread orders, addresses, batches, places in them, and GPUs.
std::set<Bytes> distinct_sums(Workload workload, const Config& config) {
  const Bytes image = touchy_pixels(workload);
  std::set<Bytes> sums;
  for (unsigned turn = 0; turn < 6; ++turn) {
    workload.batch = 1 + turn % 3;
    Bytes batch;
    for (int i = 0; i < workload.batch; ++i) batch.insert(batch.end(), image.begin(), image.end());
    const harness::Options options{
        every<Order>().at(turn / 2), turn, {static_cast<int>(1 + 40 * turn), 48 << 10}};
    const Bytes out = harness::run_job(family(), workload, config, {batch}, options, {turn / 3, 0})[0];
    const auto bytes = static_cast<std::ptrdiff_t>(result_bytes(problem_of(workload)));
    for (auto sum = out.begin(); sum != out.end(); sum += bytes) sums.emplace(sum, sum + bytes);
  }
  return sums;
}

TEST(ReduceDeterminism, ASumVariesInJustTheConfigurationsThatSaySo) {
  const Workload in_f64 = workload_of(ElementType::kF64, Op::kSum, 9001);
  for (const Config& config : cases_for(in_f64)) {
    EXPECT_EQ(distinct_sums(in_f64, config).size() == 1,
              is_reproducible(problem_of(in_f64), parameters().tuning_of(config)))
        << to_text(config);
  }
}

TEST(ReduceDeterminism, NarrowerSumsAndSmallerImagesRepeatToo) {
  for (const ElementType precision : {ElementType::kF16, ElementType::kF32}) {
    for (const int length : {67, 4001}) {
      const Workload workload = workload_of(precision, Op::kSum, length);
      for (const Config& config : cases_for(workload)) {
        if (!is_reproducible(problem_of(workload), parameters().tuning_of(config))) continue;
        EXPECT_EQ(distinct_sums(workload, config).size(), 1U) << to_text(workload) << ' ' << to_text(config);
      }
    }
  }
}

}  // namespace
}  // namespace gtune::reduce
