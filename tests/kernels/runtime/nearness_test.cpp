#include "kernels/runtime/nearness.hpp"

#include <gtest/gtest.h>

namespace gtune::runtime {
namespace {

auto from_1080p_on_h100(const Situation& tuned, bool same_settings = true) {
  return distance(tuned, {"H100", 90, 1920, 1080, 4}, same_settings);
}

TEST(Nearness, TheSameGpuBeatsEverythingElse) {
  EXPECT_LT(from_1080p_on_h100({"H100", 90, 1, 1, 4096}, false),
            from_1080p_on_h100({"H200", 90, 1920, 1080, 4}));
}

TEST(Nearness, AmongOtherGpusTheClosestArchitectureWins) {
  EXPECT_LT(from_1080p_on_h100({"L4", 89, 1, 1, 1}, false), from_1080p_on_h100({"B200", 100, 1920, 1080, 4}));
  EXPECT_LT(from_1080p_on_h100({"B200", 100, 1, 1, 1}), from_1080p_on_h100({"T4", 75, 1920, 1080, 4}));
}

TEST(Nearness, SettingsCountBeforeSizeAndSizeBeforeBatch) {
  EXPECT_LT(from_1080p_on_h100({"H100", 90, 64, 64, 4}),
            from_1080p_on_h100({"H100", 90, 1920, 1080, 4}, false));
  EXPECT_LT(from_1080p_on_h100({"H100", 90, 1920, 1080, 4096}),
            from_1080p_on_h100({"H100", 90, 1921, 1080, 4}));
}

TEST(Nearness, SizesAndBatchesCompareByRatio) {
  EXPECT_LT(from_1080p_on_h100({"H100", 90, 3840, 2160, 4}), from_1080p_on_h100({"H100", 90, 640, 360, 4}));
  EXPECT_LT(from_1080p_on_h100({"H100", 90, 1920, 1080, 8}), from_1080p_on_h100({"H100", 90, 1920, 1080, 1}));
}

TEST(Nearness, ATransposedImageIsFurtherThanASlightlySmallerOne) {
  EXPECT_LT(from_1080p_on_h100({"H100", 90, 1600, 900, 4}), from_1080p_on_h100({"H100", 90, 1080, 1920, 4}));
}

}  // namespace
}  // namespace gtune::runtime
