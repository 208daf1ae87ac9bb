// A user's program, and the processes that it starts.
#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <map>
#include <set>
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
  bool hides_output = false;            ///< Discards its standard output.
  std::function<void()> while_running;  ///< Called about every 50 ms. Must not throw.
};

/// Runs a user's program to its end, with gtune's stdin, stdout and stderr. Meanwhile signals are the
/// program's: each reaches it once, whether sent to gtune or to the whole group, and gtune lives on. Call it
/// while there is no other thread. Throws InputError if the program cannot be started.
Ending run_program(const ProgramRun& run);

/// From the status that waitpid gives.
Ending ending_of(int status);

/// The name of a process; empty if it is gone, or lives in another namespace.
[[nodiscard]] std::string process_name(std::int64_t pid);

/// The processes that descend from this one, as far as they were seen while they ran.
class ProcessFamily {
 public:
  /// Looks at most every 200 ms, which is less than it takes to make a context.
  void look();

  [[nodiscard]] const std::set<std::int64_t>& pids() const { return pids_; }
  /// The names, by pid, of those that loaded the CUDA driver without the environment that has them traced.
  [[nodiscard]] const std::map<std::int64_t, std::string>& untraced() const { return untraced_; }

 private:
  void add_children_of(std::int64_t pid);

  std::chrono::steady_clock::time_point next_look_;
  std::set<std::int64_t> pids_;
  std::set<std::int64_t> traced_;
  std::map<std::int64_t, std::string> untraced_;
};

}  // namespace gtune
