#pragma once

#include <stdexcept>

namespace gtune {

/// CUPTI cannot be used. The message says what is missing and how to fix it. Tuning goes on without traces.
class TracingUnavailable : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace gtune
