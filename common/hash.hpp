#pragma once

#include <string>
#include <string_view>

namespace gtune {

/// XXH3-128 as 32 hex digits. Stored keys depend on it, so it never changes.
std::string hash_text(std::string_view text);

}  // namespace gtune
