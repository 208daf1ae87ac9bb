#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace gtune {

/// "; the nearest is 'NAME'", or nothing if there are no names.
std::string nearest_hint(std::string_view unknown, const std::vector<std::string>& names);

bool is_identifier(std::string_view text);

}  // namespace gtune
