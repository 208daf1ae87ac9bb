#pragma once

#include "tuner/frontends/user_family.hpp"

namespace gtune {

/// The name of an axis of the size, or of an integer setting.
using Dimension = std::string;

/// 0 for a setting that is a string.
std::int64_t length_of(const Workload& workload, const Dimension& axis);
void set_length(Workload& workload, const Dimension& axis, std::int64_t length);

/// The sizes and settings at which a configuration may run, inferred from the checks that it passed and
/// failed. If no check failed, all sizes are allowed. Otherwise the rule keeps the properties that all
/// passing sizes share and a failing size lacks, such as a width that is a multiple of 4. If the rule would
/// still allow a failing size, it allows only the sizes that passed.
class SizeRule {
 public:
  /// Uses only the `checks` of this kernel configuration and precision.
  SizeRule(const std::vector<SizeCheck>& checks, const Config& kernel, ElementType precision);

  [[nodiscard]] bool admits(const Workload& workload) const;
  [[nodiscard]] const std::vector<Workload>& failures() const { return failed_; }

  /// Returns the rule as a C++ condition on the members of `size`.
  [[nodiscard]] std::string cpp(const std::string& size) const;
  /// Returns text such as "width is a multiple of 4".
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
  /// A size is allowed if it meets all conditions of one alternative.
  std::vector<Conditions> alternatives_;
};

/// Leaves out the sizes that the constraints rule out anyway.
SizeRule size_rule_of(const UserFamily& family, std::vector<SizeCheck> checks, const Config& kernel,
                      ElementType precision);

}  // namespace gtune
