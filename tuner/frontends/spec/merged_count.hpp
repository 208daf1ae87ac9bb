// Counts a group that is too large to list, and whose valid points are too rare to sample.
#pragma once

#include "kernels/space.hpp"
#include "tuner/frontends/spec/parameter_group.hpp"

namespace gtune::spec {

/// Gives the axes values one by one, and merges the partial configurations that the constraints cannot tell
/// apart, such as those with the same product so far. The count is exact, and the points are a uniform
/// sample. Absent if too few merge for that to end within about a second.
std::optional<GroupCount> count_by_merging(const Spec& spec, const Group& group, Frame& frame,
                                           const Listing& listing);

}  // namespace gtune::spec
