// A chain as the user sets it, and as a workload stores it.
#pragma once

#include "kernels/enhance/chain.hpp"
#include "kernels/family.hpp"

namespace gtune::enhance {

std::vector<Setting> chain_settings();

/// The value of `curve` that holds this table.
std::string stored_text(const Table& table);

/// The exponent, if the curve is gamma:G.
std::optional<double> gamma_of(const Workload& workload);

/// Reads the stored settings, and never opens a file. Throws InputError.
Problem problem_of(const Workload& workload);

}  // namespace gtune::enhance
