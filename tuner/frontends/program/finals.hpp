// What a patch must pass before it is written: compute-sanitizer, and runs in turn with the original.
#pragma once

#include "profiler/analysis/comparison/comparison.hpp"
#include "tuner/frontends/program/trials.hpp"
#include "tuner/measure/device.hpp"

namespace gtune::program {

/// A smaller speedup is within what unchanged kernels vary by between processes.
constexpr double kLeastPatchSpeedup = 1.03;

/// The times of the original and of a changed program, which ran in turn.
struct PairedTimes {
  Timing original;
  Timing changed;
  RatioInterval interval;  ///< Of the speedup, at 95%.

  [[nodiscard]] double speedup() const { return original.median_us / changed.median_us; }
  [[nodiscard]] bool is_slower() const { return interval.high < 1 && speedup() < 1 / kLeastPatchSpeedup; }
};

struct Confirmation {
  Outcome original;  ///< Of the last run of each.
  Outcome patched;
  PairedTimes kernel;               ///< Set if `patched` is ok.
  std::optional<PairedTimes> wall;  ///< Measured only if the kernels are faster.
  std::string why_not_faster;       ///< Empty if the patch is confirmed.
};

Confirmation confirm(Workbench& bench, ProgramMeter& meter, std::size_t copy);

struct SanitizerCheck {
  std::string kernel;
  CheckKind tool = CheckKind::kMemcheck;
  CheckResult result;
};

/// Runs each tool on the first launches of its kernel in every command line, and sets the worst result. False
/// if compute-sanitizer is not installed.
bool sanitize(const Workbench& bench, const ProgramMeter& meter, std::size_t copy,
              std::vector<SanitizerCheck>& checks);

/// Reads the hardware counters of each tunable kernel's main launch in the first command line. `outcome` is
/// the copy's. Call it while there is no other thread.
CounterReport count_heavy_kernels(const Workbench& bench, const ProgramMeter& meter, std::size_t copy,
                                  const Tunables& tunables, const Outcome& outcome);

struct FastMath {
  double speedup = 1;  ///< Of the kernel time, over the program with the patch.
  std::optional<ResultError> error;
  bool passes = false;  ///< The exit status is the original's, and the user's check passes.
};

/// `copy` is built with fast math, and took `kernel_us` without it. Unset unless it is clearly faster.
std::optional<FastMath> measure_fast_math(Workbench& bench, const ProgramMeter& meter, std::size_t copy,
                                          double kernel_us);

}  // namespace gtune::program
