// Counts and lists the valid configurations of a space, however many there are.
#pragma once

#include <memory>
#include <set>

#include "kernels/space.hpp"

namespace gtune {

/// What can be known of a constraint while some of its parameters have no value yet.
class Lookahead {
 public:
  virtual ~Lookahead() = default;

  /// False if no values of the unassigned parameters can meet the constraint. True does not guarantee that
  /// any can.
  [[nodiscard]] virtual bool may_hold() const = 0;
  /// Appends the results of the subexpressions that can already be computed. If two partial assignments
  /// append the same text, the same values of the unassigned parameters satisfy the constraint for both.
  virtual void append_state(std::string& state) const = 0;
};

/// One variant's parameters and constraints, which the enumerator knows by their positions.
class ConstrainedSpace {
 public:
  struct Choice {
    std::string name;
    std::vector<Value> values;
    std::optional<Value> default_value;
  };
  struct Rule {
    std::string name;
    std::vector<std::size_t> reads;  ///< The rule's parameters, in the best order for assigning values.
  };

  virtual ~ConstrainedSpace() = default;

  virtual void assign(std::size_t parameter, std::size_t value) = 0;
  /// Every parameter that the rule reads must have been assigned.
  virtual bool holds(std::size_t rule) = 0;
  /// The steps of evaluation so far. They bound the time that counting takes.
  [[nodiscard]] virtual std::int64_t steps() const { return 0; }
  /// Throws InputError about the rule.
  [[noreturn]] virtual void refuse_rule(std::size_t rule, std::string_view reason) const {
    refuse(rules.at(rule).name, reason);
  }
  /// Called only for a space that is too large to list.
  virtual std::unique_ptr<Lookahead> lookahead(std::size_t /*rule*/, const std::set<std::size_t>& /*open*/) {
    throw std::logic_error{"this space can only be listed"};
  }

  std::string variant;
  std::vector<Choice> parameters;
  std::vector<Rule> rules;
};

/// The size of the unconstrained space must fit in 63 bits. If more than `listing.most` configurations are
/// valid, the result is a random sample of `listing.most`.
Enumeration enumerate(ConstrainedSpace& space, const Listing& listing);

}  // namespace gtune
