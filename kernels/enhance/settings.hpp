// A chain as the user sets it, and as a workload stores it.
#pragma once

#include "kernels/enhance/chain.hpp"
#include "kernels/family.hpp"

namespace gtune::enhance {

std::vector<Setting> chain_settings();

/// Reads the stored settings, and never opens a file. Throws InputError.
Problem problem_of(const Workload& workload);

/// Leaves alpha out, and gives all the channels of a picture one curve.
Adaptation adapted(const Workload& workload, const DataTraits& data);

}  // namespace gtune::enhance
