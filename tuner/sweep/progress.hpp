#pragma once

#include <string>

namespace gtune {

/// Told how far a sweep has come. This one keeps quiet.
class Progress {
 public:
  Progress() = default;
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  virtual ~Progress() = default;

  /// A phase takes the sweep from where it is to the fraction `until`, and has `weight` units of work.
  virtual void begin(const std::string& /*phase*/, double /*until*/, double /*weight*/) {}
  virtual void advance(double /*weight*/) {}
};

}  // namespace gtune
