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
  std::vector<std::string> defaults;  ///< As NAME=VALUE, for what the environment does not set.
};

/// A helper process with a channel to it. It dies with this object, and with the thread that started it.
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
  /// Kills it if it still runs.
  Ending stop();

 private:
  pid_t pid_ = 0;
  std::unique_ptr<Channel> channel_;
};

/// What a helper calls first. Exits with a message when the program was started by hand.
std::unique_ptr<Channel> channel_to_parent();

/// A program that lies beside the running one.
std::filesystem::path sibling_program(const std::string& name);
std::filesystem::path injected_library(const std::string& name);

/// The cores that this process may use.
int usable_cores();

}  // namespace gtune
