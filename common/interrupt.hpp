#pragma once

#include <stdexcept>

namespace gtune {

class Interrupted : public std::runtime_error {
 public:
  Interrupted() : std::runtime_error{"interrupted"} {}
};

/// After this call, Ctrl-C and SIGTERM only set a flag, so that the program can stop between two steps.
void catch_interrupts();
void throw_if_interrupted();

}  // namespace gtune
