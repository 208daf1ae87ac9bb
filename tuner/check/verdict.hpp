// What the rounds of a check say about one committed winner.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "db/records/run.hpp"

namespace gtune {

/// From best to worst.
enum class CheckVerdict : std::uint8_t { kOk, kNotComparable, kInconclusive, kRegression };
constexpr auto names_of(CheckVerdict /*tag*/) {
  return names("ok", "not comparable", "inconclusive", "regression");
}

/// One measurement of a winner in a fresh worker, with the controls that were taken beside it.
struct CheckRound {
  Measurement result;
  bool failure_may_pass = false;     ///< As when memory was short.
  Peaks peaks;                       ///< The GPU's peaks, measured by the same worker.
  std::optional<double> core_share;  ///< Probed after a slow time that depends on the host.
};

struct Judgement {
  CheckVerdict verdict = CheckVerdict::kOk;
  std::string reason;  ///< Empty for `ok`.
  /// The slowdown beyond which the winner fails, as a fraction. It is --fail-over plus the noise and what a
  /// disturbance explains. It is unset if no time could have failed.
  std::optional<double> threshold;
};

/// Takes at least one round, and is absent while another is needed. `fail_over` is a fraction.
std::optional<Judgement> judge_rounds(const Winner& committed, const DeviceInfo& device,
                                      const std::vector<CheckRound>& rounds, double fail_over);

/// The lowest median. Absent if no round passed.
std::optional<double> best_time_us(const std::vector<CheckRound>& rounds);

}  // namespace gtune
