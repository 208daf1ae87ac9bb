// Child processes.
#pragma once

#include <sys/types.h>

#include <csignal>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "common/channel.hpp"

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
  bool leads_process_group = false;
};

/// The one way in which gtune starts another program. It uses no shell. The caller must wait for the child.
/// Throws std::system_error.
pid_t spawn(const Spawn& request);

/// Builds a null-terminated array for the exec functions. The pointers point into `texts`.
std::vector<char*> c_strings(const std::vector<std::string>& texts);

struct Command {
  std::filesystem::path program;
  std::vector<std::string> arguments;
  std::vector<std::string> defaults;  ///< As NAME=VALUE, for variables that the environment does not set.
};

/// A helper process with a channel to it. The process is killed when this object is destroyed, or when the
/// thread that started it ends.
class Child {
 public:
  explicit Child(const Command& command);
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child();

  [[nodiscard]] const Channel& channel() const { return *channel_; }

  struct Ending {
    std::string text;  ///< As in "signal 11 (Segmentation fault)".
    int signal = 0;
  };
  /// Kills the process if it is still running.
  Ending stop();

 private:
  pid_t pid_ = 0;
  std::unique_ptr<Channel> channel_;
};

/// A helper process calls this first. Exits with a message if the program was started by hand.
std::unique_ptr<Channel> channel_to_parent();

/// The path of a program in the same folder as the running program.
std::filesystem::path sibling_program(const std::string& name);
/// Throws std::runtime_error if it is missing.
std::filesystem::path injected_library(const std::string& name);

/// The cores that this process may use.
int usable_cores();

struct ToolResult {
  bool succeeded = false;
  std::string output;  ///< Standard output and standard error, without the last line end.
};

/// Runs a program from the PATH without a shell, and waits for it. The program's temporary files also go in
/// `folder`.
ToolResult run_tool(const std::vector<std::string>& words, const std::filesystem::path& folder = {});

/// Makes the programs that this helper runs, and their children, end when the helper ends.
void lead_process_group();

}  // namespace gtune
