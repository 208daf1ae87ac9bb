#pragma once

#include "tests/tuner/support/user.hpp"

namespace gtune {

/// A user of the real gtune, from whom any GPU is hidden.
class WithoutGpu : public testing::Test, public User {
 protected:
  static constexpr const char* kSmallSweep =
      "sweep smooth --size 40x24 --precision u8,f32 --batch 2 --budget 2";

  WithoutGpu() : User{"gtune", "CUDA_VISIBLE_DEVICES="} {}

  /// Standard output and error of a command that must succeed.
  Transcript succeed(const std::string& arguments) const {
    Transcript transcript = run(arguments);
    EXPECT_EQ(transcript.status, 0) << transcript;
    return transcript;
  }
};

}  // namespace gtune
