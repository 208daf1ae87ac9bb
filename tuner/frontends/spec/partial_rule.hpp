// What can be known of a constraint while some of its parameters have no value yet.
#pragma once

#include <map>

#include "tuner/frontends/spec/spec.hpp"

namespace gtune::spec {

/// The values that each open parameter may still take, by its place in a Frame.
using OpenParameters = std::map<std::size_t, const std::vector<Datum>*>;

class PartialRule {
 public:
  /// Both must outlive it.
  PartialRule(const Expression& test, const OpenParameters& open);

  /// False if no values of the open parameters can meet the constraint. True promises nothing.
  [[nodiscard]] bool may_hold(const Frame& frame) const;

  /// Appends the results of the parts that can be computed already, such as a product so far. Two frames that
  /// append the same text meet the constraint with the same values of the open parameters.
  void append_state(Frame& frame, std::string& state) const;

  /// What an integer expression can be. Without bounds, it need not even be an integer.
  struct Interval {
    bool is_known = false;
    double low = 0;
    double high = 0;
    std::int64_t factor = 1;  ///< It divides every value.
  };

 private:
  /// Operands without open parameters that one sum or one product combines, or a single such expression.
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
