#pragma once

#include <algorithm>
#include <string_view>

#include "db/records/workload.hpp"

namespace gtune::viewer {

/// Whether they differ at most in `aspect`: "size", "batch", "precision" or the name of a setting. A setting
/// that only one of them has belongs to its precision.
inline bool alike_but_for(std::string_view aspect, const Workload& a, const Workload& b) {
  const auto agrees = [&](const auto& setting) {
    const auto other = b.settings.find(setting.first);
    return setting.first == aspect || other == b.settings.end() || other->second == setting.second;
  };
  return (aspect == "size" || (a.size == b.size)) && (aspect == "batch" || a.batch == b.batch) &&
         (aspect == "precision" || a.precision == b.precision) && std::ranges::all_of(a.settings, agrees);
}

}  // namespace gtune::viewer
