#include "tests/tuner/frontends/spec/spec_user.hpp"

namespace gtune {
namespace {

class ThreeGpus : public SpecUser {
 protected:
  ThreeGpus() : SpecUser{"GTUNE_CUPTI_LIBRARY=/nonexistent EMULATED_GPUS=AAB"} {}
};

TEST_F(ThreeGpus, GpuAllTunesEachModelOnce) {
  write_modes("out[i] = in[i] + 0 * MODE;", "[0, 1]");
  const Json report = sweep("--memory device --gpu all");
  EXPECT_EQ(report["cards"].size(), 2);
  EXPECT_EQ(report["best"].size(), 2);
  EXPECT_EQ(report["measured"], count("trials"));
  EXPECT_THAT(query("SELECT device FROM v_winners ORDER BY 1"),
              testing::ElementsAre("Emulated GPU", "Emulated GPU B"));
}

}  // namespace
}  // namespace gtune
