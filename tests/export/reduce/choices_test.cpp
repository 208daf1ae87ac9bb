// Tests the choice of winners on an invented table.
#include "kernels/reduce/plan.hpp"

#include <gmock/gmock.h>

namespace gtune::reduce {
namespace {

using testing::ElementsAre;

constexpr Problem kFrame{ElementType::kF32, Op::kSum, 1 << 21};
constexpr Problem kTiny{ElementType::kF32, Op::kSum, 64};
constexpr Tuning kShortPieces{Variant::kCollector, 256, 8, 1};
constexpr Tuning kLongPieces{Variant::kLastBlock, 256, 8, 4};

std::vector<Tuned> table() {
  std::vector<Tuned> rows;
  const auto add = [&](const Problem& problem, std::int64_t batch, Memory memory, const Tuning& tuning) {
    const auto winner = static_cast<int>(rows.size());
    rows.push_back({{problem, Determinism::kOff},
                    tuning,
                    {winner, {"GPU", 90, problem.length, 1, batch}, false, memory}});
  };
  add(kFrame, 1, Memory::kDevice, {Variant::kAtomics, 256, 8, 1});
  add(kFrame, 4, Memory::kDevice, kShortPieces);
  add(kFrame, 16, Memory::kDevice, kLongPieces);
  add(kFrame, 1, Memory::kPinned, kLongPieces);
  add(kFrame, 1, Memory::kPageable, kShortPieces);
  add(kTiny, 1 << 20, Memory::kDevice, {Variant::kGroups, 256, 4, 1, 4});
  add({kFrame.pixel, Op::kMax, kFrame.length}, 1, Memory::kDevice, {Variant::kAtomics, 256, 8, 1});
  add({ElementType::kF64, Op::kSum, kFrame.length}, 1, Memory::kDevice, kShortPieces);
  return rows;
}

std::vector<int> winners_for(const Problem& problem, std::int64_t batch, Determinism determinism) {
  std::vector<int> winners;
  for (const Tuned& row : choices_for(table(), problem, batch, determinism).rows)
    winners.push_back(row.option.winner);
  return winners;
}

TEST(ReduceChoices, AreOfTheSameKindAndInProportion) {
  EXPECT_THAT(winners_for(kFrame, 16, Determinism::kOff), ElementsAre(0, 1, 2, 3, 4));
  EXPECT_THAT(winners_for({kTiny.pixel, Op::kSum, 67}, 1 << 19, Determinism::kOff), ElementsAre(5));
}

TEST(ReduceChoices, ForTheHostsMemoryMustSuitAnyNumberOfFrames) {
  const std::vector<int> winners = winners_for(kTiny, 1, Determinism::kOff);
  EXPECT_THAT(winners, testing::IsSupersetOf({1, 2}));
  EXPECT_THAT(winners, testing::Each(testing::AllOf(testing::Ne(3), testing::Ne(4))));
}

TEST(ReduceChoices, ADeterministicSumHasOneTuningForEveryCall) {
  EXPECT_THAT(winners_for(kFrame, 1, Determinism::kOn), ElementsAre(1, 4));
  EXPECT_EQ(choices_for(table(), kFrame, 1, Determinism::kOn).fallback, kShortPieces);
  EXPECT_THAT(winners_for(kFrame, 16, Determinism::kOn), ElementsAre(2, 3));
  EXPECT_EQ(choices_for(table(), kFrame, 16, Determinism::kOn).fallback, kLongPieces);
  EXPECT_EQ(choices_for({}, kFrame, 1, Determinism::kOn).fallback, default_tuning(kFrame));
}

TEST(ReduceChoices, ADeterministicMaximumMayUseAtomics) {
  EXPECT_THAT(winners_for({kFrame.pixel, Op::kMax, kFrame.length}, 1, Determinism::kOn), ElementsAre(6));
}

}  // namespace
}  // namespace gtune::reduce
