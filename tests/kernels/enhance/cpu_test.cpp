// The reference, the test data and the CPU version.
#include <gmock/gmock.h>

#include <set>

#include "kernels/conv/problem.hpp"
#include "kernels/enhance/cpu/enhance_cpu.hpp"
#include "tests/kernels/enhance/workloads.hpp"

namespace gtune::enhance {
namespace {

std::size_t levels_in(const harness::Batch& frames) {
  return std::set(frames[0].begin(), frames[0].end()).size();
}

harness::Batch answer(const Workload& workload, const harness::Batch& inputs) {
  return harness::run_reference(family(), workload, inputs);
}

TEST(EnhanceChain, ReplicatesTheBorderOfAGaussianOrBoxFilterUnlessOneIsChosen) {
  const auto border_of = [](const Chain& chain) {
    return convolution_of({8, 8, chain}).value_or(conv::Problem{}).border;
  };
  EXPECT_EQ(border_of({conv::gaussian(2)}), conv::Border::kReplicate);
  EXPECT_EQ(border_of({conv::gaussian(2), conv::Border::kWrap}), conv::Border::kWrap);
  EXPECT_EQ(border_of({conv::Filter{2, 1, {1, 2}}}), conv::Border::kWrap);
  Chain chain;
  chain.filter = conv::box(3);
  EXPECT_EQ(border_of(chain), conv::Border::kReplicate);
  EXPECT_THAT(chain.filter->taps, testing::ElementsAreArray(std::vector(9, 1.0 / 9)));
  EXPECT_THAT(conv::box(257).taps, testing::IsEmpty());
}

TEST(EnhanceReference, GivesTheKnownAnswers) {
  for (const KnownCurve& known : known_curves())
    EXPECT_EQ(answer(known.workload(), as_frame(known.in)), as_frame(known.out)) << known.curve;
}

TEST(EnhanceReference, FiltersFirstAndRoundsEveryRound) {
  // [1 2] / 4 gives 1 2 5 4, and then 1 2 4 2. Without rounding in between, the third would be 3.
  const Values chain{{"filter", "[1 2]/4"}, {"border", "zero"}, {"rounds", 2}, {"curve", "stretch"}};
  EXPECT_EQ(answer(workload_of({4, 1}, chain), as_frame({1, 0, 6, 7})), as_frame({0, 85, 255, 85}));
}

TEST(EnhanceReference, TakesTheMeanAtAnyBorderAsSmoothDoesAtWrappedOnes) {
  const Workload by_smooth = workload_of({37, 23}, {{"rounds", 3}});
  const Workload by_conv = workload_of({37, 23}, {{"rounds", 3}, {"filter", "[0 1 0; 1 1 1; 0 1 0]/5"}});
  const harness::Batch inputs = harness::random_inputs(family(), by_smooth);
  EXPECT_EQ(answer(by_conv, inputs), answer(by_smooth, inputs));
  const Values at_zeros{{"border", "zero"}, {"rounds", 1}, {"curve", "gamma:1"}};
  EXPECT_EQ(answer(workload_of({3, 1}, at_zeros), as_frame({100, 3, 50})), as_frame({21, 31, 11}));
}

TEST(EnhanceData, HasFlatAndTwoValuedFramesAndOneThatStaysRichAndTellsRoundsApart) {
  const Workload workload = workload_of({320, 200});
  const std::vector<Pattern> patterns = family().task(workload).patterns;
  EXPECT_EQ(levels_in(frames_of(workload, patterns.at(0))), 1);
  EXPECT_EQ(levels_in(frames_of(workload, patterns.at(1))), 2);
  const harness::Batch photo = photos_of(workload);
  const harness::Batch filtered = answer(workload_of({320, 200}, {{"curve", "gamma:1"}}), photo);
  EXPECT_GT(levels_in(filtered), 180);
  EXPECT_FALSE(answer(workload_of({320, 200}, {{"curve", "stretch"}}), photo) == filtered);
  EXPECT_FALSE(answer(workload_of({320, 200}, {{"rounds", 11}}), photo) == answer(workload, photo));
}

TEST(EnhanceOnCpu, LooksUpEveryLevelAtEveryPlaceWithEveryInstructionSet) {
  Table table{};
  for (unsigned level = 0; level < kBins; ++level)
    table[level] = static_cast<unsigned char>(random_unit(1, level) * 256);
  std::vector<std::uint8_t> in;
  std::vector<std::uint8_t> expected;
  for (unsigned i = 0; i < 257 * 32 + 31; ++i) expected.push_back(table[in.emplace_back(i % 257)]);
  for (const InstructionSet instructions : usable_instruction_sets()) {
    std::vector<std::uint8_t> out(in.size());
    look_up(instructions, table, in.data(), out.data(), std::ssize(in));
    EXPECT_EQ(out, expected);
  }
}

TEST(EnhanceOnCpu, MatchesTheReferenceOnAnyChainWithAnyThreads) {
  const std::vector<Values> chains{{},
                                   {{"rounds", 0}, {"curve", "stretch"}},
                                   {{"rounds", 1}, {"border", "symmetric"}},
                                   {{"rounds", 2}, {"filter", "gaussian:1"}, {"curve", "gamma:1.7"}},
                                   {{"rounds", 3}, {"filter", "4x3"}, {"border", "zero"}}};
  for (const Shape& shape : {Shape{1, 1}, {7, 5, 300}, {521, 257, 2}}) {
    for (const Values& chain : chains) {
      const Workload workload = workload_of(shape, chain);
      const harness::Batch inputs = photos_of(workload);
      const harness::Batch expected = answer(workload, inputs);
      for (const int threads : {1, 3}) {
        EXPECT_TRUE(harness::run_cpu_job(family(), workload, {{"variant", "cpu"}, {"threads", threads}},
                                         inputs) == expected)
            << to_text(workload) << " on " << threads << " threads";
      }
    }
  }
}

}  // namespace
}  // namespace gtune::enhance
