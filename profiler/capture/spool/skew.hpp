#pragma once

#include <span>
#include <vector>

#include "db/records/program_trace.hpp"

namespace gtune {

/// Moves the stamps that the GPUs gave to the events of one process, as little as possible, until no work
/// starts before the call that launched it. Nor does any end after a call that is known to have waited for
/// it, where both can hold. The shift follows a drifting clock, and keeps the order of a GPU's stamps.
void correct_skew(std::span<ProgramEvent> events, const std::vector<EventLabel>& labels,
                  const std::vector<Lane>& lanes);

}  // namespace gtune
