// Checks that the test data reveals injected mistakes.
#include <gtest/gtest.h>

#include <algorithm>

#include "tests/kernels/reduce/workloads.hpp"

namespace gtune::reduce {
namespace {

constexpr std::int64_t kLength = (1 << 20) + 3;

/// What a right kernel gives when it sees the wrong pixels.
using Mistake = std::function<void(Bytes& pixels, std::ptrdiff_t pixel_bytes)>;

bool slips_through(const Workload& workload, const Dataset& dataset, const Mistake& mistake) {
  Bytes pixels = dataset.inputs[0];
  const auto pixel_bytes = static_cast<std::ptrdiff_t>(element_bytes(workload.precision));
  mistake(pixels, pixel_bytes);
  Workload seen = workload;
  seen.size = {std::ssize(pixels) / pixel_bytes, workload.size.height()};
  Bytes out(dataset.expected[0].size());
  family().cpu_job(seen, {})({{pixels.data()}, {out.data()}}, 1);
  return passes(out, dataset);
}

bool is_caught(const Workload& workload, const std::vector<Dataset>& datasets, const Mistake& mistake) {
  return !std::ranges::all_of(datasets,
                              [&](const Dataset& each) { return slips_through(workload, each, mistake); });
}

void drop_tail(Bytes& pixels, std::ptrdiff_t bytes) { pixels.erase(pixels.end() - 3 * bytes, pixels.end()); }
void drop_first(Bytes& pixels, std::ptrdiff_t bytes) { pixels.erase(pixels.begin(), pixels.begin() + bytes); }
void drop_one_inside(Bytes& pixels, std::ptrdiff_t bytes) {
  pixels.erase(pixels.begin() + 4097 * bytes, pixels.begin() + 4098 * bytes);
}
void double_one_inside(Bytes& pixels, std::ptrdiff_t bytes) {
  const Bytes again{pixels.begin() + 4097 * bytes, pixels.begin() + 4098 * bytes};
  pixels.insert(pixels.end(), again.begin(), again.end());
}

TEST(ReducePatterns, CatchALostEndOfOneLargeImageAndPassARightResult) {
  for (const Workload& workload : workloads_of(kLength, 1)) {
    SCOPED_TRACE(to_text(workload));
    const std::vector<Dataset> datasets = datasets_of(workload);
    EXPECT_TRUE(is_caught(workload, datasets, drop_tail));
    EXPECT_TRUE(is_caught(workload, datasets, drop_first));
    EXPECT_FALSE(is_caught(workload, datasets, [](Bytes&, std::ptrdiff_t) {}));
  }
}

TEST(ReducePatterns, CatchOnePixelThatASumLosesOrDoubles) {
  for (const ElementType precision : pixel_types()) {
    const Workload workload = workload_of(precision, Op::kSum, kLength);
    const std::vector<Dataset> datasets = datasets_of(workload);
    EXPECT_TRUE(is_caught(workload, datasets, drop_one_inside)) << name(precision);
    EXPECT_TRUE(is_caught(workload, datasets, double_one_inside)) << name(precision);
  }
}

TEST(ReducePatterns, AreNeededSinceNoiseHidesALostTail) {
  for (const Op op : every<Op>()) {
    const Workload workload = workload_of(ElementType::kF32, op, kLength);
    EXPECT_TRUE(slips_through(workload, datasets_of(workload).back(), drop_tail)) << name(op);
  }
}

}  // namespace
}  // namespace gtune::reduce
