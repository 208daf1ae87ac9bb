// The configurations of smooth whose kernels are compiled for the harness.
#pragma once

#include <ostream>
#include <string>
#include <vector>

#include "kernels/smooth/family.hpp"

namespace gtune::smooth {

struct Case {
  std::string name;
  Arithmetic arithmetic = Arithmetic::kF32;
  Config config;
  std::vector<int> rounds{0, 1, 2, 7, 10, 17, 25};  ///< Those for which it has kernels.
};

inline void PrintTo(const Case& each, std::ostream* out) { *out << to_text(each.config); }

const std::vector<Case>& cases();

}  // namespace gtune::smooth
