// Runs a user's kernel under compute-sanitizer. A worker supervises the tool, so that the tool and the second
// worker inside it die with gtune.
#pragma once

#include "common/child.hpp"
#include "tuner/measure/device.hpp"

namespace gtune {

/// The first arguments of those two workers. The GPU's number follows.
inline constexpr std::string_view kSupervisingWorker = "sanitize";
inline constexpr std::string_view kSanitizedWorker = "sanitized";
/// What the inner worker prints when its kernels have ended.
inline constexpr std::string_view kSanitizedRunEnded = "gtune-worker: the kernels have ended";

/// $GTUNE_COMPUTE_SANITIZER, else that of the toolkit that gtune was built with, else the one on the PATH or
/// in /usr/local/cuda.
std::optional<std::filesystem::path> find_sanitizer();

/// `worker` starts an ordinary worker for the GPU.
std::vector<CheckResult> run_sanitizer(const Command& worker, Setup setup,
                                       const std::vector<SanitizerRequest>& requests);

/// The supervising worker's whole job.
void supervise_sanitizer(const Channel& parent);

/// Warnings do not fail a kernel, and a run that the tool could not complete does not pass one.
CheckResult result_of_sanitizer(CheckKind tool, const std::string& output);

}  // namespace gtune
