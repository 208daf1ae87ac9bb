#pragma once

#include <stdexcept>

namespace gtune {

/// The user's flags, sizes or files are at fault. The message is one line that names the cause. Exit 2.
class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The device that was asked for cannot be used. The message gives the cause and the fix. Exit 3.
class NoDeviceError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace gtune
