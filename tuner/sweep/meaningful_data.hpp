// Rejects data or a launch that gives a user's kernel too little work for its times to be meaningful.
#pragma once

#include "kernels/test_plan.hpp"
#include "profiler/analysis/roofline.hpp"
#include "tuner/measure/device.hpp"

namespace gtune {

/// Returns text such as "reads 'table', which nothing fills ...", for a module with variables that are never
/// filled.
std::string reads_unfilled(const ModuleFacts& facts);

class MeaningfulData {
 public:
  /// `beaten` is the roofline bound if the trial's time is far below the bound. In that case, or if random
  /// integers may be used as indices, this checks which data the kernel accesses. Throws InputError.
  void require(const Trial& trial, const TestPlan& plan, const std::optional<RooflineBound>& beaten,
               Device& device);

 private:
  std::set<std::pair<std::string, bool>> examined_;  ///< Each workload, and whether its bound was beaten.
};

}  // namespace gtune
