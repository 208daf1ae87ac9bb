#pragma once

#include "db/records/trace.hpp"
#include "viewer/models/sweep_view.hpp"

namespace gtune::viewer {

struct BreakdownBar {
  std::string label;
  double time_us = 0;                      ///< The time breakdown is scaled to this.
  std::optional<TimeBreakdown> breakdown;  ///< Absent if it was not traced.
  Target target;
};

/// Per frame, as it was timed. Tracing slows a call, so the trace gives only the shares.
BreakdownBar bar_of(const SweepFocus& focus, std::string label, const TrialBrief& trial);

/// A stacked bar for each. `quantity` is kMicroseconds or kShare.
Chart breakdown_chart(std::string title, const std::vector<BreakdownBar>& bars, Quantity quantity,
                      std::string axis_title);

}  // namespace gtune::viewer
