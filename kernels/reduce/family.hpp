#pragma once

#include "kernels/family.hpp"
#include "kernels/reduce/split.hpp"

namespace gtune::reduce {

const Family& family();
const Interface& interface();

/// Computes pixel by pixel in long double, and rounds once at the end.
void reference(const Workload& workload, const std::byte* in, std::byte* out, std::int64_t images);

/// Noise cannot show one lost pixel among millions, so it comes after patterns that can.
std::vector<Pattern> patterns_for(Op op);

}  // namespace gtune::reduce
