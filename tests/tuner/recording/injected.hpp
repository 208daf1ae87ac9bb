#pragma once

#include <gmock/gmock.h>

#include "common/child.hpp"
#include "tests/db/scratch.hpp"
#include "tests/tuner/recording/trace_queries.hpp"
#include "tuner/profile/recording.hpp"

namespace gtune {

/// Traces a program whose driver and CUPTI are fakes.
class Injected : public testing::Test {
 protected:
  void SetUp() override {
    setenv("GTUNE_CUPTI_LIBRARY", FAKE_CUPTI_PATH, /*replace=*/1);
    setenv("TMPDIR", temporary_.path().c_str(), /*replace=*/1);
  }
  void TearDown() override {
    unsetenv("TMPDIR");
    EXPECT_EQ(temporary_.entries(), 0);
  }

  static Profile play(std::vector<std::string> steps, RecordingOptions options = {}) {
    steps.insert(steps.begin(), sibling_program("fake-program"));
    options.command = steps;
    return record_program(options);
  }

 private:
  ScratchFolder temporary_;
};

}  // namespace gtune
