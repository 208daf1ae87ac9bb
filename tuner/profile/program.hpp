#pragma once

#include <functional>
#include <string>
#include <vector>

#include "db/records/trace.hpp"

namespace gtune {

struct ProgramRun {
  std::vector<std::string> command;      ///< The program, looked up as a shell would, and its arguments.
  std::vector<std::string> environment;  ///< As NAME=VALUE. These replace inherited variables.
  /// For a second run. Its output is discarded, and it reads the same input again if that is a file, else
  /// none.
  bool quiet = false;
  std::function<void()> while_running;  ///< Called about every 50 ms. Must not throw.
};

/// Runs a user's program to its end, with gtune's stdin, stdout and stderr. Meanwhile signals are the
/// program's: each reaches it once, whether sent to gtune or to the whole group, and gtune lives on. Call it
/// while there is no other thread. Throws InputError if the program cannot be started.
Ending run_program(const ProgramRun& run);

}  // namespace gtune
