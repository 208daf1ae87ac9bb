// The checks that a device runs on a user's kernel, in addition to the check before each timing.
#pragma once

#include <stdexcept>
#include <string>

#include "db/records/trial.hpp"

namespace gtune {

/// An error on a device that may become a trial's result.
class Failure : public std::runtime_error {
 public:
  Failure(FailureCause why, const std::string& reason) : std::runtime_error{reason}, cause{why} {}

  FailureCause cause;
};

/// Every kind draws the random inputs again within their ranges. All kinds except kRedrawn also replace the
/// range of floating-point inputs for which the spec gives no range.
enum class DataKind : std::uint8_t { kRedrawn, kSigned, kNegative, kPositiveOutliers, kOutliers };
constexpr auto names_of(DataKind /*tag*/) {
  return names("other random data", "signed data", "negative data", "positive data with outliers",
               "signed data with outliers");
}

enum class CheckOutcome : std::uint8_t {
  kPassed,
  kFailed,
  kNoAnswer,  ///< The reference itself fails on this data or size.
  kNotRun,
};
constexpr auto names_of(CheckOutcome /*tag*/) { return names("passed", "failed", "no-answer", "not-run"); }

struct CheckResult {
  CheckOutcome outcome = CheckOutcome::kNotRun;
  std::string reason;                    ///< Empty for a pass.
  Status status = Status::kWrongResult;  ///< How the candidate failed.
  FailureCause cause = FailureCause::kOther;
};

/// A buffer of which only a leading part is used, judging by the reference's result.
struct Footprint {
  std::string buffer;
  std::int64_t used = 0;  ///< At most this many elements.
  std::int64_t elements = 0;
};

/// The code that a worker is about to run. Each run gets the full timeout.
enum class Running : std::uint8_t { kReference, kCandidate };
constexpr auto names_of(Running /*tag*/) { return names("reference", "candidate"); }

}  // namespace gtune
