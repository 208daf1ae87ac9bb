#pragma once

#include "db/records/launch.hpp"
#include "viewer/models/content.hpp"

namespace gtune::viewer {

/// "grid 120x68x1, block 16x16x1"
std::string launch_text(const LaunchShape& shape);

/// One for each launch that was counted, or one that says why none was.
std::vector<TextTable> counter_tables(const CounterReport& report);

}  // namespace gtune::viewer
