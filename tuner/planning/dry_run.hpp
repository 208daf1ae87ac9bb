// Counts and compiles a space, and measures nothing.
#pragma once

#include "tuner/frontends/user_family.hpp"
#include "tuner/sweep/options.hpp"
#include "tuner/sweep/progress.hpp"

namespace gtune {

struct CompiledKernel {
  KernelReport report;
  Status status = Status::kOk;
  std::string log;
};

struct DryRun {
  DeviceInfo device;
  std::int64_t workloads = 0;
  std::int64_t total = 0;
  std::int64_t valid = 0;
  bool is_estimate = false;
  std::int64_t valid_low = 0;  ///< With valid_high, the interval of an estimate.
  std::int64_t valid_high = 0;
  std::optional<std::int64_t> compiles;  ///< A user's modules are counted only by compiling them.
  std::map<std::string, std::int64_t> valid_by_variant;
  std::map<std::string, std::int64_t> rejected;
  std::vector<CompiledKernel> kernels;
};

/// With a `compiler` it also compiles the space. A user's family must be prepared for that. Throws
/// InputError.
DryRun dry_run_of(const Family& family, const SweepOptions& options, const DeviceInfo& device,
                  Compiler* compiler, Progress& progress);

}  // namespace gtune
