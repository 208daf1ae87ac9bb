// The viewer asks the program gtune, which lies beside it, for everything that needs a kernel family.
#pragma once

#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <stop_token>

#include "common/child.hpp"
#include "common/files.hpp"

namespace gtune::viewer {

/// Collects what a child prints. Unlike a pipe, it needs no reader while the child runs.
struct CapturedText {
  /// Only this much is read back, because more would be slow to display.
  static constexpr std::size_t kMostBytes = 400'000;

  CapturedText() = default;
  CapturedText(const CapturedText&) = delete;
  CapturedText& operator=(const CapturedText&) = delete;
  ~CapturedText() { close(descriptor); }

  /// A longer text has one byte more than kMostBytes.
  [[nodiscard]] std::string start() const {
    return read_start("/proc/self/fd/" + std::to_string(descriptor), kMostBytes + 1);
  }

  const int descriptor = memfd_create("output", MFD_CLOEXEC);
};

struct GtuneResult {
  bool succeeded = false;
  std::string output;
  std::string errors;  ///< Standard error, or why gtune did not start or finish.
};

/// Runs gtune and waits for it. A stop request kills it.
inline GtuneResult run_gtune(std::vector<std::string> arguments, const std::stop_token& stop = {}) try {
  const CapturedText output;
  const CapturedText errors;
  arguments.insert(arguments.begin(), sibling_program("gtune"));
  const pid_t pid = spawn({.command = arguments,
                           .redirections = {{STDIN_FILENO},
                                            {STDOUT_FILENO, output.descriptor},
                                            {STDERR_FILENO, errors.descriptor}},
                           .closes_other_descriptors = true});
  {
    // The child is not reaped yet, so its id cannot pass to another process while it may be killed.
    const std::stop_callback cancel{stop, [pid] { kill(pid, SIGKILL); }};
    siginfo_t ending{};
    TEMP_FAILURE_RETRY(waitid(P_PID, static_cast<id_t>(pid), &ending, WEXITED | WNOWAIT));
  }
  int status = 0;
  waitpid(pid, &status, 0);
  if (WIFSIGNALED(status)) return {.errors = "gtune was ended by signal " + std::to_string(WTERMSIG(status))};
  return {status == 0, output.start(), errors.start()};
} catch (const std::runtime_error& error) {
  return {.errors = error.what()};
}

}  // namespace gtune::viewer
