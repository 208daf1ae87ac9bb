// Finds the sizes at which a configuration of a user's kernel stays right.
#pragma once

#include "tuner/frontends/user_family.hpp"
#include "tuner/measure/device.hpp"

namespace gtune {

class TrialRunner;

/// The candidate has passed on the workload. `defaults` is the default
/// configuration, if that has passed too: it gives the answer at a size where the reference cannot.
struct SizeTest {
  const UserFamily& family;
  TrialRunner& runner;
  Workload workload;
  Candidate candidate;
  std::optional<Candidate> defaults;
  DataKind data = DataKind::kRedrawn;
};

/// Tries sizes that its tiles do not divide. If one fails, it looks in each axis for the smallest step at
/// whose multiples it passes. SizeRule reads the outcome.
std::vector<SizeCheck> check_other_sizes(const SizeTest& test);

}  // namespace gtune
