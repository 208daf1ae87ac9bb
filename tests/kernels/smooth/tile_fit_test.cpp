#include "kernels/smooth/tile_fit.hpp"

#include <gtest/gtest.h>

#include <random>
#include <set>

#include "kernels/runtime/dry_backend.hpp"

namespace gtune::smooth {
namespace {

constexpr runtime::Gpu kH100{132, std::size_t{227} << 10U};
/// The winner for a u8 1080p frame on that GPU.
constexpr Tuning kTile{Variant::kRegisterTile, kWarpSize, 8, 8, 13, 8, 10};
constexpr Tuning kStrip{Variant::kRegisterStrip, kWarpSize, 4, 16, 1, 16, 10};

Tuning fitted(const Tuning& winner, int width, int height) {
  return fitted_to({Arithmetic::kU8, width, height, 10}, 1, kH100, winner);
}

TEST(TileFit, AWinnerThatFillsTheGpuStays) {
  const Tuning same = fitted(kTile, 1920, 1072);
  EXPECT_EQ(std::pair(same.rows, same.block_y), std::pair(13, 8));
}

TEST(TileFit, ALargerFrameGetsOneTallerTileForEachMultiprocessor) {
  const Problem problem{Arithmetic::kU8, 2560, 1440, 10};
  const Tuning taller = fitted(kTile, problem.width, problem.height);
  const runtime::Extent grid = launch_of(problem, taller, 10, 1, kH100).geometry.grid;
  EXPECT_GT(taller.rows * taller.block_y, kTile.rows * kTile.block_y);
  EXPECT_LE(grid.x * grid.y, kH100.multiprocessors);
}

TEST(TileFit, ASmallFrameGetsTheLowSpare) { EXPECT_EQ(fitted(kTile, 1280, 720).rows, 7); }

TEST(TileFit, StripsGiveWayOnSmallFramesOnly) {
  EXPECT_EQ(fitted(kStrip, 1280, 720).variant, Variant::kRegisterTile);
  EXPECT_EQ(fitted(kStrip, 8192, 8192).variant, Variant::kRegisterStrip);
}

TEST(TileFit, ABatchsStripsStandInForALargeFrameOnTheirOwnGpu) {
  const auto call = [](int width, int height, int batch) {
    return runtime::Situation{"H100", 90, width, height, batch};
  };
  const runtime::Situation strips = call(1920, 1080, 16);
  const runtime::Situation frame = call(1920, 1080, 1);
  EXPECT_TRUE(strips_replace(strips, frame, call(8192, 8192, 1), kH100));
  EXPECT_FALSE(strips_replace(strips, frame, call(2560, 1440, 1), kH100));
  EXPECT_FALSE(strips_replace(strips, frame, call(1920, 1080, 12), kH100));
  EXPECT_FALSE(strips_replace(strips, strips, call(8192, 8192, 1), kH100));
  EXPECT_FALSE(strips_replace(strips, call(8000, 8000, 1), call(8192, 8192, 1), kH100));
  EXPECT_FALSE(strips_replace({"T4", 75, 1920, 1080, 16}, frame, call(8192, 8192, 1), kH100));
}

TEST(TileFit, UnalignedBuffersTakeTheWinnersOwnKernel) {
  const Problem problem{Arithmetic::kU8, 1280, 720, 10};
  const runtime::Job job = fitted_job(problem, fitted(kTile, problem.width, problem.height), kTile);
  std::set<std::string> kernels;
  for (const auto& kernel : runtime::needs_of(job, kH100, runtime::Alignment::kEither).kernels)
    kernels.insert(kernel.expression);
  EXPECT_EQ(kernels, (std::set<std::string>{"gtune::smooth::register_tile<gtune::smooth::U8, 8, 7, 8, 0>",
                                            "gtune::smooth::register_tile<gtune::smooth::U8, 8, 13, 1, 1>"}));
}

TEST(TileFit, WhatItChoosesCanBeLaunched) {
  constexpr runtime::Gpu kSmall{20, std::size_t{48} << 10U};
  std::mt19937 random{1};
  const auto up_to = [&](int most) { return std::uniform_int_distribution{1, most}(random); };
  for (int i = 0; i < 2000; ++i) {
    const Problem problem{static_cast<Arithmetic>(up_to(5) - 1), up_to(5000), up_to(5000), up_to(40)};
    const Tuning t = fitted_to(problem, up_to(20), kSmall, default_tuning(problem.arithmetic));
    const int rounds = divide_up(problem.rounds, pass_count(problem, t));
    ASSERT_GT(t.block_y * t.rows, 2 * rounds);
    ASSERT_LE(t.block_y, max_patch_warps(problem, t));
    ASSERT_LE(launch_of(problem, t, rounds, 1, kSmall).geometry.shared_bytes, kSmall.shared_bytes_per_block);
  }
}

}  // namespace
}  // namespace gtune::smooth
