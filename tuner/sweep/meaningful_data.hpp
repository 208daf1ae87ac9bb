// Refuses data or a launch that leaves a user's kernel too little to do for its times to mean anything.
#pragma once

#include "kernels/test_plan.hpp"
#include "profiler/analysis/roofline.hpp"
#include "tuner/measure/device.hpp"

namespace gtune {

/// "reads 'table', which nothing fills ...", for a module that has such variables.
std::string reads_unfilled(const ModuleFacts& facts);

class MeaningfulData {
 public:
  /// `beaten` is the roofline bound, if the trial's time is far below it. That, or random integers that may
  /// be indices, are reason to find out what the kernel touches. Throws InputError.
  void require(const Trial& trial, const TestPlan& plan, const std::optional<RooflineBound>& beaten,
               Device& device);

 private:
  std::set<std::pair<std::string, bool>> examined_;  ///< Each workload, and whether its bound was beaten.
};

}  // namespace gtune
