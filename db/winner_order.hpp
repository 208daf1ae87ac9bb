#pragma once

#include "db/records/run.hpp"

namespace gtune {

/// By family, device model, size, settings, precision, batch and caller's memory. Two winners of which
/// neither comes first compete for the same place.
bool comes_before(const Winner& a, const Winner& b);

}  // namespace gtune
