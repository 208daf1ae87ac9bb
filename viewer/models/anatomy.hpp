// What one call is made of: what ran where, and what each kernel takes and gives.
#pragma once

#include "viewer/models/content.hpp"
#include "viewer/models/sweep_view.hpp"

namespace gtune::viewer {

/// As `gtune list FAMILY --json` gives it. The first whose prefix fits a kernel's name describes it.
struct KernelUse {
  std::string prefix;
  std::string reads;
  std::string writes;
};

std::vector<TextTable> anatomy_of(const SweepView& sweep, const TrialBrief& trial,
                                  const std::vector<KernelUse>& uses);

/// For each workload and kind of caller's memory.
TextTable winners_table(const SweepView& sweep);

}  // namespace gtune::viewer
