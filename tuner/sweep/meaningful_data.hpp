// Refuses a spec whose data or launch leaves the kernel too little to do for its times to mean anything.
#pragma once

#include "profiler/analysis/roofline.hpp"
#include "tuner/frontends/spec/spec.hpp"
#include "tuner/measure/device.hpp"

namespace gtune {

/// "reads 'table', which nothing fills ...", for a module that has such variables.
std::string reads_unfilled(const ModuleFacts& facts);

class MeaningfulData {
 public:
  explicit MeaningfulData(const spec::Spec& spec) : spec_{spec} {}

  /// `beaten` is the roofline bound, if the trial's time is far below it. That, or random integers that may
  /// be indices, are reason to find out what the kernel touches. Throws InputError.
  void require(const Trial& trial, const std::optional<RooflineBound>& beaten, Device& device);

 private:
  const spec::Spec& spec_;
  std::set<std::pair<std::string, bool>> examined_;  ///< Each workload, and whether its bound was beaten.
};

}  // namespace gtune
