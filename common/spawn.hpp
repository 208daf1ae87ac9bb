// The one way in which gtune starts another program.
#pragma once

#include <sys/types.h>

#include <csignal>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace gtune {

struct Redirection {
  int descriptor = 0;       ///< In the child.
  std::optional<int> from;  ///< One of this process's descriptors, or unset for /dev/null.
};

struct Spawn {
  std::vector<std::string> command;      ///< A program name without a slash is looked up on the PATH.
  std::vector<std::string> environment;  ///< As NAME=VALUE. These override this process's variables.
  std::vector<std::string> defaults;     ///< As NAME=VALUE. This process's variables override these.
  std::vector<Redirection> redirections;
  bool closes_other_descriptors = false;  ///< Closes the descriptors above stderr.
  std::filesystem::path folder;           ///< Empty for the current one.
  std::optional<sigset_t> blocked_signals;
  bool resets_signals = false;  ///< Restores the signals that a shell has set to be ignored.
};

/// Uses no shell. The caller must wait for the child. Throws std::system_error.
pid_t spawn(const Spawn& request);

/// Builds a null-terminated array for the exec functions. The pointers point into `texts`.
std::vector<char*> c_strings(const std::vector<std::string>& texts);

}  // namespace gtune
