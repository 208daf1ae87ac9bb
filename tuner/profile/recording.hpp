#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <vector>

#include "db/records/trace.hpp"

namespace gtune {

struct RecordingOptions {
  std::vector<std::string> command;                  ///< The program and its arguments.
  std::optional<std::chrono::nanoseconds> skip;      ///< From the program's start.
  std::optional<std::chrono::nanoseconds> duration;  ///< From the end of `skip`.
  bool serial = false;                   ///< Runs kernels one at a time, which leaves their code as it is.
  std::vector<std::string> environment;  ///< These two are as in a ProgramRun.
  bool hides_output = false;
};

/// Runs a program as `run_program` does, and traces it and its children. A program that never starts CUDA
/// gives no processes. The GPUs' `driver` and `host` are left empty. Trouble with the tracing becomes a
/// warning.
Profile record_program(const RecordingOptions& options);

}  // namespace gtune
