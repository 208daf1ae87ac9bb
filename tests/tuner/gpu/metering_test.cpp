#include "tests/tuner/gpu/on_gpu.hpp"

namespace gtune {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

TEST_F(TracedOnGpu, CountersSeeTheBytesThatAKernelStores) {
  const Json result =
      sweep("add --size 1024x1024 --precision f32 --batch 1 --memory device --set variant=plain --budget 1");
  if (const std::string notes = result.at("notes").dump(); notes.find("forbids") != std::string::npos)
    GTEST_SKIP() << notes;

  EXPECT_THAT(query("SELECT DISTINCT CAST(value AS INTEGER) FROM counters "
                    "WHERE metric = 'l1tex__t_sectors_pipe_lsu_mem_global_op_st.sum'"),
              ElementsAre(std::to_string(1024 * 1024 * 4 / 32)));
  const std::string baseline = "explain --baseline --all";
  EXPECT_THAT(json(baseline).at("unjudged").dump(), testing::Not(HasSubstr("uncoalesced")));
  EXPECT_THAT(json(baseline + " --no-counters").at("unjudged").dump(), HasSubstr("uncoalesced"));
}

TEST_F(OnGpu, EnergyOverTimeIsThePowerOfAGpu) {
  const Transcript transcript =
      run("sweep add --gpu 0 --size 4096x4096 --precision f32 --batch 1 --memory device --budget 2 "
          "--objective energy "
          "--no-counters --json");
  if (transcript.err.find("energy meter") != std::string::npos) GTEST_SKIP() << transcript.err;
  ASSERT_EQ(transcript.status, 0) << transcript;

  const Json best = Json::parse(transcript.out).at("best").at(0);
  const double watts = 1e6 * best.at("energy_j").get<double>() / best.at("time_us").get<double>();
  EXPECT_GT(watts, 10);
  EXPECT_LT(watts, 1500);
  EXPECT_EQ(count("energies"), 2);
}

}  // namespace
}  // namespace gtune
