#include "tests/tuner/gpu/on_gpu.hpp"

namespace gtune {
namespace {

using testing::Contains;
using testing::ContainsRegex;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::SizeIs;
using testing::UnorderedElementsAre;
using testing::UnorderedElementsAreArray;

TEST_F(OnGpu, EachWayToFailIsOneTrialWithItsStatusAndTheGoodKernelWins) {
  const Json result =
      sweep("faulty --size 64x48 --batch 1 --memory device --timeout 2s --compile-timeout 8s");

  EXPECT_THAT(query("SELECT variant, status, reason FROM v_trials WHERE stage = 'search'"),
              UnorderedElementsAre("good|ok|", "good_slow|ok|", ContainsRegex("^crash\\|crashed\\|.*illegal"),
                                   HasSubstr("hang|timeout|it did not finish"),
                                   HasSubstr("wrong|wrong-result|1 of 3072 elements"),
                                   HasSubstr("silent|wrong-result|3072 of 3072 elements"),
                                   HasSubstr("overrun|wrong-result|it wrote outside 'out'"),
                                   HasSubstr("vandal|wrong-result|it changed its input 'in'"),
                                   ContainsRegex("^refused\\|invalid\\|."),
                                   ContainsRegex("^typo\\|compile-error\\|.*cuont"),
                                   HasSubstr("slow_compile|timeout|compiling took more than 8 s")));
  EXPECT_EQ(result.at("failed"), 9);
  EXPECT_THAT(query("SELECT variant FROM v_winners"), ElementsAre("good"));
}

TEST_F(OnGpu, ASkippedRoundOrAWrongWrapFailsInEveryPrecision) {
  sweep("planted --size 257x131 --batch 1 --memory device --set edges=1,2,4,8");

  Rows expected;
  for (const std::string precision : {"u8", "f16", "f32", "f64"}) {
    for (const char* rest : {"|right|ok|1", "|skipped_round|wrong-result|1", "|wrong_wrap|wrong-result|4"})
      expected.push_back(precision + rest);
  }
  EXPECT_THAT(query("SELECT precision, variant, status, count(*) FROM v_trials WHERE stage = 'search' "
                    "GROUP BY precision, variant, status"),
              UnorderedElementsAreArray(expected))
      << testing::PrintToString(failures());
  EXPECT_THAT(query("SELECT variant FROM v_winners"), testing::AllOf(SizeIs(4), Each("right")));
}

TEST_F(OnGpu, TwoInputsASmallOutputAndCufftWorkInEveryMemoryMode) {
  sweep("spectrum --size 48x20 --batch 5 --set chunk=2 --set streams=1,3 --set copy_threads=2");

  EXPECT_THAT(failures(), IsEmpty());
  EXPECT_THAT(passed("memory"), UnorderedElementsAreArray(every_mode()));
  EXPECT_THAT(passed("memory, json_extract(config, '$.streams')"), Contains("pinned|3"));
}

}  // namespace
}  // namespace gtune
