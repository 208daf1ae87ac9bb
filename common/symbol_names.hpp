#pragma once

#include <string>
#include <string_view>

namespace gtune {

/// A demangled kernel or function without its result and parameters. Namespaces and template arguments that
/// would make it longer than `most` characters are left out, the least telling first.
std::string short_name(std::string_view demangled, std::size_t most = 60);

}  // namespace gtune
