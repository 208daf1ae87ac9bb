#include "kernels/runtime/copy_team.hpp"

#include <gtest/gtest.h>

#include <random>

#include "kernels/elements.hpp"

namespace gtune::runtime {
namespace {

constexpr std::size_t kMostBytes = std::size_t{1} << 20U;

class CopyTeamOf : public testing::TestWithParam<int> {
 protected:
  /// The target is checked the moment that `copy` returns, which a straggling helper would miss.
  testing::AssertionResult copies_exactly(CopyTeam& team, std::size_t bytes) {
    const std::byte* from = source_.data() + random_() % kMostBytes;
    std::fill_n(target_.begin(), bytes + 2, kGuard);
    team.copy(target_.data() + 1, from, bytes);
    if (std::memcmp(target_.data() + 1, from, bytes) != 0)
      return testing::AssertionFailure() << "wrong copy of " << bytes;
    if (target_[0] != kGuard || target_[bytes + 1] != kGuard)
      return testing::AssertionFailure() << "overran " << bytes;
    return testing::AssertionSuccess();
  }

  std::minstd_rand random_;

 private:
  static constexpr std::byte kGuard{0xA5};

  Bytes source_ = random_elements(ElementType::kU8, 2 * kMostBytes, 1);
  Bytes target_ = Bytes(kMostBytes + 2);
};
INSTANTIATE_TEST_SUITE_P(Threads, CopyTeamOf, testing::Values(1, 2, 8), testing::PrintToStringParamName());

TEST_P(CopyTeamOf, CopiesSizesAroundEveryPowerOfTwo) {
  CopyTeam team{GetParam()};
  for (std::size_t power = 1; power < kMostBytes; power *= 2) {
    for (const std::size_t bytes : {power - 1, power, power + 1}) EXPECT_TRUE(copies_exactly(team, bytes));
  }
}

TEST_P(CopyTeamOf, KeepsCopiesInQuickSuccessionApart) {
  CopyTeam team{GetParam()};
  for (int copy = 0; copy < 2000; ++copy) ASSERT_TRUE(copies_exactly(team, random_() % kMostBytes));
}

TEST_P(CopyTeamOf, CopiesAndStopsWhetherItsHelpersAreAwakeOrAsleep) {
  for (int pause_us = 0; pause_us < 2000; pause_us += 50) {
    CopyTeam team{GetParam()};
    std::this_thread::sleep_for(std::chrono::microseconds{pause_us});
    ASSERT_TRUE(copies_exactly(team, kMostBytes));
    std::this_thread::sleep_for(std::chrono::microseconds{pause_us});
  }
}

}  // namespace
}  // namespace gtune::runtime
