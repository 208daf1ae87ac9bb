// The configurations of enhance whose kernels are compiled for the harness.
#pragma once

#include <ostream>
#include <string>
#include <vector>

#include "db/records/workload.hpp"

namespace gtune::enhance {

struct Case {
  std::string name;
  Values filter;  ///< Its settings; none for smooth's.
  Config config;
};

inline void PrintTo(const Case& each, std::ostream* out) { *out << to_text(each.config); }

std::vector<Case> smooth_cases();
std::vector<Case> conv_cases();

}  // namespace gtune::enhance
