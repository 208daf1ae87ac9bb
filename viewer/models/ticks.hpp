#pragma once

#include "viewer/models/chart.hpp"

namespace gtune::viewer {

/// At most about `most` round values within the view, each labelled with its unit; or the axis's own ticks.
std::vector<Tick> ticks_for(const Axis& axis, Span view, int most);

/// The ranges that show all of a chart.
std::pair<Span, Span> full_view(const Chart& chart);

}  // namespace gtune::viewer
