#pragma once

#include <string>

namespace gtune {

/// Receives a sweep's progress. This base class prints nothing.
class Progress {
 public:
  Progress() = default;
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  virtual ~Progress() = default;

  /// Begins a phase that has `weight` units of work, and ends when the fraction `until` of the sweep is done.
  virtual void begin(const std::string& /*phase*/, double /*until*/, double /*weight*/) {}
  virtual void advance(double /*weight*/) {}
};

}  // namespace gtune
