#include "tests/tuner/gpu/on_gpu.hpp"
#include "tests/tuner/support/committed.hpp"

namespace gtune {
namespace {

TEST_F(OnGpu, CheckPassesUnchangedWinnersAndFailsOnesThatWereFaster) {
  sweep(
      "smooth --size 4k --precision f32 --batch 1 --memory device --set variant=register_tile --budget 1 "
      "--no-counters");
  ASSERT_EQ(run("export smooth -o winners.json").status, 0);
  write_scaled_winners(*this, "faster.json", 0.87);

  const Transcript unchanged = run("check smooth --against winners.json");
  const Transcript slower = run("check smooth --against faster.json");

  EXPECT_EQ(unchanged.status, 0) << unchanged;
  EXPECT_EQ(slower.status, 4) << slower;
}

}  // namespace
}  // namespace gtune
