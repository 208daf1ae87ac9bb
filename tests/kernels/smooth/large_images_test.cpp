// Work that passes a grid's limits, or what a 32-bit offset can reach.
#include <gtest/gtest.h>

#include "tests/kernels/harness/sparse_buffer.hpp"
#include "tests/kernels/smooth/cases.hpp"
#include "tests/kernels/smooth/workloads.hpp"

namespace gtune::smooth {
namespace {

/// Runs only the last block of each launch. The input is zeros, except for a small image that wraps around
/// the corners of the batch's last image. The very last pixel then has the same neighbours in both images.
void expect_last_pixel_right(const Case& each, const Shape& shape) {
  constexpr int kSide = 8;
  const int rounds = std::min(parameters().tuning_of(each.config).depth, 2);
  const Workload small = workload_of(each.arithmetic, {kSide, kSide}, rounds);
  const harness::Batch patch = harness::random_inputs(family(), small);

  const Workload large = workload_of(each.arithmetic, shape, rounds);
  const std::size_t pixels = std::size_t{1} * shape.width * shape.height * shape.batch;
  const harness::SparseBuffer in{pixels};
  const harness::SparseBuffer out{pixels};
  std::byte* last_image = in.data() + pixels - pixels / shape.batch;
  for (int y = -kSide / 2; y < kSide / 2; ++y) {
    for (int x = -kSide / 2; x < kSide / 2; ++x) {
      last_image[(y + large.size.height()) % large.size.height() * large.size.width() +
                 (x + large.size.width()) % large.size.width()] =
          patch[0][(y + kSide) % kSide * kSide + (x + kSide) % kSide];
    }
  }

  // So many multiprocessors keep the strips short.
  harness::HostBackend backend{
      {.gpu = {1 << 20, harness::Options{}.gpu.shared_bytes_per_block}, .last_block_only = true}};
  family().job(large, each.config).enqueue(backend, {{in.data()}, {out.data()}}, shape.batch, nullptr);
  EXPECT_EQ(out.data()[pixels - 1], harness::run_reference(family(), small, patch)[0].back())
      << to_text(large);
}

/// One for each variant, in u8, which needs the fewest addresses.
std::vector<Case> byte_cases() {
  std::vector<Case> chosen;
  std::ranges::copy_if(cases(), std::back_inserter(chosen), [](const Case& each) {
    return each.name == "u8_" + to_text(each.config.at("variant"));
  });
  return chosen;
}

class LargeWork : public testing::TestWithParam<Case> {};
INSTANTIATE_TEST_SUITE_P(Harness, LargeWork, testing::ValuesIn(byte_cases()),
                         [](const auto& each) { return each.param.name; });

TEST_P(LargeWork, ReachesTheLastPixelOfEveryShapeThatItTakes) {
  constexpr Shape kManyLaunches{64, 64, (1 << 20) + 3};
  constexpr Shape kPast2To31InOneLaunch{256, 160, 65535};
  constexpr Shape kPast2To32InOneImage{70000, 65001};
  constexpr Shape kManyBlockRows{8, 3'000'001, 2};
  constexpr Shape kWidest{kMaxSide, 8};
  expect_last_pixel_right(GetParam(), kManyLaunches);
  for (const Shape& shape : {kPast2To31InOneLaunch, kPast2To32InOneImage, kManyBlockRows, kWidest}) {
    if (family().suits(workload_of(Arithmetic::kU8, shape, 1), GetParam().config))
      expect_last_pixel_right(GetParam(), shape);
  }
}

TEST(GridSlicing, MissesNoImageAndNoRowOfBlocks) {
  const Config one_thread{{"variant", "plain"}, {"block_x", 1}, {"block_y", 1}, {"rows", 1}};
  for (const Shape& shape : {Shape{1, 2, 65535}, {1, 2, 65537}, {1, 65535}, {1, 65537, 2}}) {
    const Workload workload = workload_of(Arithmetic::kF32, shape, 2);
    const harness::Batch inputs = telling_inputs(workload);
    EXPECT_TRUE(harness::matches_reference(family(), workload, inputs,
                                           harness::run_job(family(), workload, one_thread, inputs)));
  }
}

}  // namespace
}  // namespace gtune::smooth
