#pragma once

#include <string>

#include "common/hash.hpp"

namespace gtune {

/// Tells machines apart without revealing `identity`, such as a GPU's UUID. A tag is its own tag, so it can
/// stand in a DeviceInfo for the UUID. Empty for an unknown machine.
inline std::string machine_tag(const std::string& identity) {
  if (identity.empty() || identity.starts_with("m-")) return identity;
  return "m-" + hash_text("gtune machine " + identity).substr(0, 12);
}

}  // namespace gtune
