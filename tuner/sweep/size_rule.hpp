#pragma once

#include "tuner/frontends/user_family.hpp"

namespace gtune {

/// The name of an axis of the size, or of an integer setting.
using Dimension = std::string;

/// 0 for a setting that is a string.
std::int64_t length_of(const Workload& workload, const Dimension& axis);
void set_length(Workload& workload, const Dimension& axis, std::int64_t length);

/// The sizes and settings at which a configuration may run, from those at which it passed and failed. With no
/// failure that is all of them. Else the rule keeps what the passing ones have in common and a failing one
/// lacks, such as a width that 4 divides. If that still admits a failure, it admits only those that passed.
class SizeRule {
 public:
  /// Of `checks`, it reads those of this kernel configuration and precision.
  SizeRule(const std::vector<SizeCheck>& checks, const Config& kernel, ElementType precision);

  [[nodiscard]] bool admits(const Workload& workload) const;
  [[nodiscard]] const std::vector<Workload>& failures() const { return failed_; }

  /// A condition on the members of `size`.
  [[nodiscard]] std::string cpp(const std::string& size) const;
  /// "width is a multiple of 4"
  [[nodiscard]] std::string text() const;

 private:
  struct Condition {
    enum class Kind : std::uint8_t { kEquals, kMultipleOf, kAtLeast, kAtMost, kSameAs };

    Dimension axis;
    Kind kind = Kind::kEquals;
    Value value;  ///< For kSameAs, the other axis.

    [[nodiscard]] bool holds(const Workload& workload) const;
    [[nodiscard]] std::string cpp(const std::string& size) const;
    [[nodiscard]] std::string text() const;
  };
  using Conditions = std::vector<Condition>;

  static Conditions shared_by(const std::vector<Workload>& passed);

  std::vector<Workload> failed_;
  std::vector<Conditions> alternatives_;  ///< All the conditions of one of them must hold.
};

/// Leaves out the sizes that the constraints rule out anyway.
SizeRule size_rule_of(const UserFamily& family, std::vector<SizeCheck> checks, const Config& kernel,
                      ElementType precision);

}  // namespace gtune
