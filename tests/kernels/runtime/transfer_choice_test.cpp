#include "kernels/runtime/transfer_choice.hpp"

#include <gtest/gtest.h>

namespace gtune::runtime {
namespace {

Option winner_on(const char* gpu, Memory memory, Mode mode) {
  return {0, {gpu, 90, 1920, 1080, 16}, true, memory, {mode, 2, 4}, {{1920UL * 1080}, {1920UL * 1080}}};
}

Mode mode_on_orin(const Option& option, Memory memory, bool shares_memory = true) {
  return transfer_for(option, {"Orin", 87, 1920, 1080, 1}, {shares_memory, true, 8}, memory, 16).mode;
}

TEST(SharedMemory, AWinnerFromAcrossALinkDoesNotBringItsCopies) {
  const Option pinned = winner_on("H100", Memory::kPinned, Mode::kPinned);
  EXPECT_EQ(mode_on_orin(pinned, Memory::kPinned), Mode::kMapped);
  EXPECT_EQ(mode_on_orin(pinned, Memory::kPinned, false), Mode::kPinned);
  EXPECT_EQ(mode_on_orin(winner_on("H100", Memory::kPageable, Mode::kStaged), Memory::kPageable),
            Mode::kPageable);
}

TEST(SharedMemory, WhatWasNeverTunedIsUsedWhereItLies) {
  const Option kernel = winner_on("Orin", Memory::kDevice, Mode::kDevice);
  EXPECT_EQ(mode_on_orin(kernel, Memory::kPinned), Mode::kMapped);
  EXPECT_EQ(mode_on_orin(kernel, Memory::kManaged), Mode::kManaged);
}

TEST(SharedMemory, WhatWasMeasuredOnTheBoardStands) {
  EXPECT_EQ(mode_on_orin(winner_on("Orin", Memory::kPinned, Mode::kPinned), Memory::kPinned), Mode::kPinned);
}

}  // namespace
}  // namespace gtune::runtime
