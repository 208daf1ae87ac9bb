#pragma once

#include "kernels/family.hpp"
#include "kernels/reduce/op.hpp"

namespace gtune::reduce {

/// Noise cannot show one lost pixel among millions, so data that can comes ahead of it.
std::vector<Pattern> patterns_for(Op op);

}  // namespace gtune::reduce
