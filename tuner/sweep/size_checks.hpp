// Finds the sizes at which a configuration of a spec stays right.
#pragma once

#include "tuner/frontends/spec/spec_family.hpp"
#include "tuner/measure/device.hpp"

namespace gtune {

/// The candidate has passed on the workload, for which the device is prepared. `defaults` is the default
/// configuration, if that has passed too: it gives the answer at a size where the reference cannot.
struct SizeTest {
  const spec::SpecFamily& family;
  Device& device;
  Workload workload;
  Candidate candidate;
  std::optional<Candidate> defaults;
  DataKind data = DataKind::kRedrawn;
};

/// Tries sizes that its tiles do not divide. If one fails, it looks in each axis for the smallest step at
/// whose multiples it passes. spec::SizeRule reads the outcome.
std::vector<SizeCheck> check_other_sizes(const SizeTest& test);

}  // namespace gtune
