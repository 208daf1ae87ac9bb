#pragma once

#include <vector>

#include "db/records/run.hpp"

namespace gtune {

/// Orders by family, device model, size, settings, precision, batch and caller memory. Winners that are equal
/// in all of these compete for the same place.
bool comes_before(const Winner& a, const Winner& b);

/// Keeps the first listed winner for each place, and sorts the result by `comes_before`.
std::vector<Winner> first_in_each_place(std::vector<Winner> winners);

}  // namespace gtune
