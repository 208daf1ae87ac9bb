// Expressions as C++11, for an exported header.
#pragma once

#include <map>

#include "tuner/expression/expression.hpp"

namespace gtune::expression {

/// Defines the namespace `py`, whose functions the translations call. It needs <cmath>.
std::string_view cpp_functions();

/// The names at the indices in `variables` are replaced by the given C++, of type long long. The frame
/// provides the other values. Throws InputError if a list or a string is computed from a variable.
std::string to_cpp(const Expression& expression, Frame& frame,
                   const std::map<std::size_t, std::string>& variables);

/// Returns a C++ string literal for any text.
std::string cpp_literal(std::string_view text);

/// Also replaces each character that is no letter or digit by an underscore.
std::string in_capitals(std::string text);
inline std::string macro_name(std::string text) { return "GTUNE_" + in_capitals(std::move(text)); }

}  // namespace gtune::expression
