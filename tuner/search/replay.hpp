#pragma once

#include "tuner/search/recorded_space.hpp"
#include "tuner/search/search.hpp"

namespace gtune {

using RecordedPoint = std::map<Config, RecordedResult>::value_type;

/// Returns the points that a search proposes, in order. The search sees only the times of these points.
std::vector<const RecordedPoint*> replay(const RecordedSpace& space, const SearchPlan& plan);

/// By the space's objective. Null if none passed.
const RecordedPoint* best_of(std::span<const RecordedPoint* const> points);
const RecordedPoint* optimum_of(const RecordedSpace& space);

}  // namespace gtune
