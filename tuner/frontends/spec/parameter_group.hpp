// The parts of a spec's space that are counted one by one.
#pragma once

#include <random>

#include "tuner/frontends/spec/partial_rule.hpp"

namespace gtune::spec {

/// A configuration as its number in the raw space, or the part of that number which some parameters add.
using Point = std::int64_t;

struct Axis {
  std::size_t slot = 0;
  std::vector<Datum> values;
  Point stride = 1;
  std::vector<std::size_t> rules;  ///< Those that can be tested once it, and the axes before it, have values.
};

/// Parameters that constraints tie together. Groups are independent, so their counts multiply.
using Group = std::vector<Axis>;

struct GroupCount {
  std::vector<Point> points;  ///< All the valid ones, or a sample.
  std::int64_t count = 0;
  /// Where the true count lies, if `count` is an estimate.
  std::optional<std::pair<std::int64_t, std::int64_t>> interval;
  std::map<std::size_t, double> rejected;  ///< By rule.
};

/// The number of points that the axes from `first` on span.
double size_from(const Group& group, std::size_t first);

/// For each axis, the rules that have begun by then but wait for a later axis, with their numbers.
using WaitingRules = std::vector<std::vector<std::pair<std::size_t, PartialRule>>>;
WaitingRules waiting_rules(const Spec& spec, const Group& group);

/// `most` different numbers below `count`, or all of them, in no order.
std::vector<std::int64_t> distinct_numbers(std::int64_t count, std::int64_t most, std::mt19937_64& random);

}  // namespace gtune::spec
