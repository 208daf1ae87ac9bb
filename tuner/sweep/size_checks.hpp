// Finds the sizes at which a configuration of a user's kernel is still correct.
#pragma once

#include "tuner/frontends/user_family.hpp"
#include "tuner/measure/device.hpp"

namespace gtune {

class TrialRunner;

/// The candidate must have passed on the workload. `defaults` is the default configuration, if it has passed
/// too. It provides the expected output at sizes where the reference cannot.
struct SizeTest {
  const UserFamily& family;
  TrialRunner& runner;
  Workload workload;
  Candidate candidate;
  std::optional<Candidate> defaults;
  DataKind data = DataKind::kRedrawn;
};

/// Tries sizes that are not multiples of the candidate's tiles. If one fails, searches each axis for the
/// smallest step at whose multiples the candidate passes. SizeRule interprets the results.
std::vector<SizeCheck> check_other_sizes(const SizeTest& test);

}  // namespace gtune
