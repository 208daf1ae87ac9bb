// Runs a user's kernel under compute-sanitizer. A worker supervises the tool, so that the tool and the second
// worker inside it end when gtune ends.
#pragma once

#include "common/child.hpp"
#include "tuner/measure/device.hpp"

namespace gtune {

/// The first argument of the supervising worker and of the inner worker. The GPU's number follows.
inline constexpr std::string_view kSupervisingWorker = "sanitize";
inline constexpr std::string_view kSanitizedWorker = "sanitized";
/// What the inner worker prints when its kernels have ended.
inline constexpr std::string_view kSanitizedRunEnded = "gtune-worker: the kernels have ended";

/// Looks for compute-sanitizer in this order: $GTUNE_COMPUTE_SANITIZER, the toolkit that gtune was built
/// with, then the PATH or /usr/local/cuda.
std::optional<std::filesystem::path> find_sanitizer();

/// `worker` starts an ordinary worker for the GPU.
std::vector<CheckResult> run_sanitizer(const Command& worker, Setup setup,
                                       const std::vector<SanitizerRequest>& requests);

/// The main function of the supervising worker.
void supervise_sanitizer(const Channel& parent);

/// Warnings do not count as a failure, and a run that the tool could not complete does not count as a pass.
CheckResult result_of_sanitizer(CheckKind tool, const std::string& output);

}  // namespace gtune
