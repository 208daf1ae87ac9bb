#pragma once

#include <algorithm>

#include "db/store.hpp"

namespace gtune {

/// Each GPU's measured peaks, which are empty if none are stored.
inline std::vector<Limits> stored_limits(const Store& store, const Trace& trace) {
  std::vector<Limits> limits;
  for (const TracedGpu& gpu : trace.gpus) limits.push_back(store.limits(gpu.device).value_or(Limits{}));
  return limits;
}

/// A process crashed or was killed, or records were lost.
inline bool is_partial(const Trace& trace) {
  return trace.lost_records > 0 || !std::ranges::all_of(trace.processes, &TracedProcess::finished);
}

}  // namespace gtune
