#pragma once

#include <string>
#include <string_view>

namespace gtune {

/// Returns a demangled kernel or function name without its return type and parameters. Namespaces and
/// template arguments that would make it longer than `most` characters are left out, the least informative
/// first.
std::string short_name(std::string_view demangled, std::size_t most = 60);

}  // namespace gtune
