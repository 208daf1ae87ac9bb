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

  /// False if no values of the open parameters can meet the constraint. True promises nothing.
  [[nodiscard]] virtual bool may_hold() const = 0;
  /// Appends the results of the parts that can be computed already. Two assignments that append the same
  /// text meet the constraint with the same values of the open parameters.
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
    std::vector<std::size_t> reads;  ///< Its parameters, in the order in which they are best given values.
  };

  virtual ~ConstrainedSpace() = default;

  virtual void assign(std::size_t parameter, std::size_t value) = 0;
  /// All that the rule reads has been assigned.
  virtual bool holds(std::size_t rule) = 0;
  /// The steps of evaluation so far. They bound the time that counting takes.
  [[nodiscard]] virtual std::int64_t steps() const { return 0; }
  /// Throws InputError about the rule.
  [[noreturn]] virtual void refuse_rule(std::size_t rule, std::string_view reason) const {
    refuse(rules.at(rule).name, reason);
  }
  /// It is asked only about a space that is too large to list.
  virtual std::unique_ptr<Lookahead> lookahead(std::size_t /*rule*/, const std::set<std::size_t>& /*open*/) {
    throw std::logic_error{"this space can only be listed"};
  }

  std::string variant;
  std::vector<Choice> parameters;
  std::vector<Rule> rules;
};

/// The product of the parameters' numbers of values must fit in 63 bits. Past `listing.most` valid
/// configurations, that many are drawn at random.
Enumeration enumerate(ConstrainedSpace& space, const Listing& listing);

}  // namespace gtune
