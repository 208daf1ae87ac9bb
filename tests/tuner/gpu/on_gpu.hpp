#pragma once

#include "common/child.hpp"
#include "tests/tuner/support/user.hpp"
#include "tuner/cli/flags.hpp"
#include "tuner/worker/worker_process.hpp"

namespace gtune {

/// A user of gtune-test on GPU 0. Without a GPU the test is skipped.
class OnGpu : public testing::Test, public User {
 protected:
  /// Tracing takes a process and a context of its own, so only the tests that are about it pay for it.
  static constexpr const char* kWithoutCupti = "GTUNE_CUPTI_LIBRARY=/nonexistent";

  explicit OnGpu(const std::string& environment = kWithoutCupti)
      : User{"gtune-test", environment + " GTUNE_CACHE=" + shell_quoted(sibling_program("test-cubins"))} {}

  void SetUp() override {
    static const std::string kObstacle = []() -> std::string {
      try {
        WorkerProcess{{sibling_program("gtune-test-worker"), {"gpu", "0"}}}.describe();
        return "";
      } catch (const NoDeviceError& error) {
        return error.what();
      }
    }();
    if (!kObstacle.empty()) GTEST_SKIP() << "needs a GPU: " << kObstacle;
  }

  Json sweep(const std::string& arguments) const { return json("sweep " + arguments + " --gpu 0"); }

  [[nodiscard]] Rows failures() const {
    return query(
        "SELECT width, height, precision, batch, settings, config, status, reason FROM v_trials "
        "WHERE status <> 'ok'");
  }

  /// The distinct values of `columns` among the GPU's trials that passed.
  [[nodiscard]] Rows passed(const std::string& columns) const {
    return query("SELECT DISTINCT " + columns + " FROM v_trials WHERE status = 'ok' AND device_kind = 'gpu'");
  }

  static Rows every_mode() {
    return {"device", "pageable", "staged", "pinned", "mapped", "managed", "prefetched"};
  }
};

class TracedOnGpu : public OnGpu {
 protected:
  TracedOnGpu() : OnGpu{""} {}
};

}  // namespace gtune
