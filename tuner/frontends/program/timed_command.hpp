// Runs a build, a program or a check, with its output in a file and a limit on its time.
#pragma once

#include "common/child.hpp"
#include "db/records/trace.hpp"

namespace gtune::program {

struct CommandResult {
  Ending ending;
  bool is_timed_out = false;
  double wall_s = 0;
  std::int64_t memory_bytes = 0;  ///< The most that one of its processes had resident.
  std::string output;             ///< Its standard output.
  std::string errors;

  [[nodiscard]] bool succeeded() const { return ending.exit_status == 0; }
  /// Such as "exited with status 2: LINE", with the line of its output that most likely gives the cause.
  [[nodiscard]] std::string ending_text() const;
};

/// The files `output` and `errors` in `logs` keep what it prints. Whatever it has started is killed when it
/// ends. Throws Interrupted after Ctrl-C.
CommandResult run_command(Spawn request, const std::filesystem::path& logs, std::optional<Seconds> limit);

}  // namespace gtune::program
