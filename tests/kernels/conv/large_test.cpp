// Filters that outgrow a launch's parameters or shared memory, and work that passes a grid's limits.
#include <gtest/gtest.h>

#include "kernels/conv/enqueue.hpp"
#include "tests/kernels/conv/cases.hpp"
#include "tests/kernels/harness/sparse_buffer.hpp"

namespace gtune::conv {
namespace {

std::vector<Launch> expect_right(const std::string& name, const Shape& shape, const std::string& filter) {
  const Case& each = case_named(name);
  const Workload workload = workload_of(each.precision, shape, filter, Border::kSymmetric);
  EXPECT_TRUE(is_right(workload, each.tuning, telling_inputs(workload), harness::Order::kShuffled)) << name;
  return launches_of(problem_of(workload), each.tuning, true);
}

TEST(LargeFilter, GoesInPiecesPastTheParametersOfOneLaunch) {
  for (const char* name : {"constant_f64", "shared_tile_f64", "row_f64"}) {
    EXPECT_EQ(expect_right(name, {10, 3, 2}, "90x91").size(), 3) << name;
    EXPECT_EQ(expect_right(name, {3, 2}, "4095x2").size(), 4) << name;
  }
}

TEST(LargeFilter, GoesInBandsPastSharedMemory) {
  EXPECT_LT(expect_right("row_f32", {20, 6}, "101x90").front().pass.band_rows, 90);
  EXPECT_LT(expect_right("row_f32", {700, 2}, "701x2").front().pass.band_columns, 701);
  EXPECT_LT(expect_right("row_f32", {4, 40}, "1x4095").front().pass.band_rows, 4095);
}

TEST(LargeFilter, TakesAnFftInSeveralGroups) {
  const Tuning tuning{.variant = Variant::kFft, .tile = 48, .group_mib = 0};
  const Workload workload = workload_of(ElementType::kF32, {70, 50, 2}, "31x20", Border::kReplicate);
  EXPECT_TRUE(is_right(workload, tuning, telling_inputs(workload)));
}

/// Runs only the last block of each launch, on zeros but for the batch's last pixel.
void expect_last_pixel_right(const Case& each, const Shape& shape) {
  const Workload workload = workload_of(ElementType::kU8, shape, "[0 0 0;0 2 0;0 0 1]", Border::kReplicate);
  const std::size_t pixels = std::size_t{1} * shape.width * shape.height * shape.batch;
  const harness::SparseBuffer in{pixels};
  const harness::SparseBuffer out{pixels};
  in.data()[pixels - 1] = std::byte{50};
  in.data()[pixels - 2 - shape.width] = std::byte{7};
  harness::HostBackend backend{{.last_block_only = true}};
  job_of(problem_of(workload), each.tuning)
      .enqueue(backend, {{in.data()}, {out.data()}}, shape.batch, nullptr);
  EXPECT_EQ(out.data()[pixels - 1], std::byte{107}) << each.name << ' ' << to_text(workload);
}

TEST(LargeWork, ReachesTheLastPixel) {
  constexpr Shape kManyLaunches{64, 64, (1 << 20) + 3};
  constexpr Shape kPast2To32InOneImage{70000, 65001};
  constexpr Shape kManyBlockRows{8, 3'000'001, 2};
  constexpr Shape kWidest{runtime::kMaxSide, 8};
  for (const char* name : {"constant_u8", "patch_u8", "row_u8"}) {
    for (const Shape& shape : {kManyLaunches, kPast2To32InOneImage, kManyBlockRows, kWidest})
      expect_last_pixel_right(case_named(name), shape);
  }
}

}  // namespace
}  // namespace gtune::conv
