// Follows #if and #define far enough to tell which lines a compiler would see.
#pragma once

#include "tuner/frontends/spec/outline.hpp"

namespace gtune::spec {

/// A tested name that nothing defines may be a tuning parameter, so all branches of its test count as active.
class Conditionals {
 public:
  /// Takes every directive, in the order in which a compiler meets them.
  void read(const Directive& directive);

  [[nodiscard]] bool is_live() const { return open_.empty() || open_.back().is_live; }
  [[nodiscard]] bool is_macro(std::string_view name) const {
    return macros_.numbers.contains(std::string{name});
  }

 private:
  struct Group {
    bool is_live = false;
    bool is_settled = false;  ///< No later branch can be taken.
  };

  [[nodiscard]] std::optional<bool> holds(const Directive& test) const;
  [[nodiscard]] std::optional<bool> is_defined(std::string_view name) const;

  std::vector<Group> open_;
  Outline macros_;
};

}  // namespace gtune::spec
