// Lets a program stop between two steps after Ctrl-C.
#pragma once

#include <atomic>
#include <csignal>
#include <stdexcept>

namespace gtune {

class Interrupted : public std::runtime_error {
 public:
  Interrupted() : std::runtime_error{"interrupted"} {}
};

inline std::atomic<bool> was_interrupted{false};

/// After this call, Ctrl-C and SIGTERM only set the flag. So does each of `further` that is not ignored.
inline void catch_interrupts(std::initializer_list<int> further = {}) {
  struct sigaction action {};
  action.sa_handler = [](int /*signal*/) { was_interrupted = true; };
  // A second Ctrl-C ends the program at once.
  action.sa_flags = static_cast<int>(SA_RESETHAND | SA_RESTART);
  sigaction(SIGINT, &action, nullptr);
  sigaction(SIGTERM, &action, nullptr);
  for (const int signal : further) {
    if (std::signal(signal, SIG_IGN) != SIG_IGN) sigaction(signal, &action, nullptr);
  }
}

inline void throw_if_interrupted() {
  if (was_interrupted) throw Interrupted{};
}

}  // namespace gtune
