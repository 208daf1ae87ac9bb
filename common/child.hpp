#pragma once

#include <sys/types.h>

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "common/channel.hpp"

namespace gtune {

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
std::filesystem::path injected_library(const std::string& name);

/// The cores that this process may use.
int usable_cores();

}  // namespace gtune
