// What can be known of a constraint while some of its parameters have no value yet.
#pragma once

#include <map>

#include "tuner/frontends/spec/spec.hpp"

namespace gtune::spec {

/// The values that each unassigned parameter may still take, by its index in a Frame.
using OpenParameters = std::map<std::size_t, const std::vector<Datum>*>;

class PartialRule {
 public:
  /// Both arguments must outlive this object.
  PartialRule(const Expression& test, const OpenParameters& open);

  /// False if no values of the unassigned parameters can meet the constraint. True does not guarantee that
  /// any can.
  [[nodiscard]] bool may_hold(const Frame& frame) const;

  /// Appends the results of the subexpressions that can already be computed, such as a partial product. If
  /// two frames append the same text, the same values of the unassigned parameters satisfy the constraint for
  /// both.
  void append_state(Frame& frame, std::string& state) const;

  /// The possible values of an integer expression. If the bounds are unknown, the value may not even be an
  /// integer.
  struct Interval {
    bool is_known = false;
    double low = 0;
    double high = 0;
    std::int64_t factor = 1;  ///< Every value is a multiple of this factor.
  };

 private:
  /// The operands of one sum or product that read no unassigned parameter, or a single such expression.
  struct Part {
    expression::Operator operation = expression::Operator::kAdd;
    std::vector<const expression::Node*> operands;
  };

  [[nodiscard]] bool is_settled(const expression::Node& node) const;
  void find_parts(const expression::Node& node);
  [[nodiscard]] Interval range_of(const expression::Node& node, const Frame& frame) const;

  const Expression* test_;
  std::map<std::size_t, Interval> open_;
  std::vector<Part> parts_;
};

}  // namespace gtune::spec
