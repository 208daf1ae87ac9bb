#pragma once

#include <string>

#include "common/hash.hpp"

namespace gtune {

/// Identifies a machine without revealing `identity`, such as a GPU's UUID. The tag of a tag is the same tag,
/// so a tag can replace the UUID in a DeviceInfo. Empty for an unknown machine.
inline std::string machine_tag(const std::string& identity) {
  if (identity.empty() || identity.starts_with("m-")) return identity;
  return "m-" + hash_text("gtune machine " + identity).substr(0, 12);
}

}  // namespace gtune
