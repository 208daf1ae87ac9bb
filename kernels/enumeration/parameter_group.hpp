// The parts of a space that are counted one by one.
#pragma once

#include <random>

#include "kernels/enumeration/constrained_space.hpp"

namespace gtune {

/// The index of a configuration in the unconstrained space, or the part of the index that some parameters
/// contribute.
using Point = std::int64_t;

/// One parameter of a group.
struct Level {
  std::optional<std::size_t> parameter;  ///< Unset for the level of the rules that read no parameter.
  std::size_t values = 1;
  Point stride = 1;
  std::vector<std::size_t>
      rules;  ///< The rules that can be tested once this level and all earlier levels have values.

  void assign(ConstrainedSpace& space, std::size_t value) const {
    if (parameter) space.assign(*parameter, value);
  }
};

/// Parameters that constraints tie together. Groups are independent, so their counts multiply.
using Group = std::vector<Level>;

struct GroupCount {
  std::vector<Point> points;  ///< All the valid points, or a sample of them.
  std::int64_t count = 0;
  /// Where the true count lies, if `count` is an estimate.
  std::optional<std::pair<std::int64_t, std::int64_t>> interval;
  std::map<std::size_t, double> rejected;  ///< By rule.
};

/// The number of points that the levels from `first` on span.
double size_from(const Group& group, std::size_t first);

/// For each level, the rules that have some parameters assigned but still need a later level, with their
/// indices.
using WaitingRules = std::vector<std::vector<std::pair<std::size_t, std::unique_ptr<Lookahead>>>>;
WaitingRules waiting_rules(ConstrainedSpace& space, const Group& group);

/// Returns `most` distinct numbers below `count`, or all of them if there are fewer, in no particular order.
std::vector<std::int64_t> distinct_numbers(std::int64_t count, std::int64_t most, std::mt19937_64& random);

/// Counts a group that is too large to list, and whose valid points are too rare to sample. The levels get
/// values one by one, and partial configurations that the constraints cannot tell apart are merged, such as
/// those with the same product so far. The count is exact, and the points are a uniform sample. Returns
/// nothing if too few configurations merge for counting to end within about a second.
std::optional<GroupCount> count_by_merging(ConstrainedSpace& space, const Group& group,
                                           const Listing& listing);

}  // namespace gtune
