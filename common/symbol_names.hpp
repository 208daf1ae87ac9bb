#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace gtune {

/// Returns a demangled kernel or function name without its return type and parameters. Namespaces and
/// template arguments that would make it longer than `most` characters are left out, the least informative
/// first.
std::string short_name(std::string_view demangled, std::size_t most = 60);

/// Short names that differ wherever the full ones do, so some may be longer than `most`.
std::vector<std::string> distinct_names(const std::vector<std::string>& demangled, std::size_t most);

/// The types of a demangled function's parameters.
std::vector<std::string> parameters_of(std::string_view demangled);

}  // namespace gtune
