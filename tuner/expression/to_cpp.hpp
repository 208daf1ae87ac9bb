// Expressions as C++11, for an exported header.
#pragma once

#include <map>

#include "tuner/expression/expression.hpp"

namespace gtune::expression {

/// Defines the namespace `py`, whose functions the translations call. It needs <cmath>.
std::string_view cpp_functions();

/// The names at the places in `variables` become that C++, of type long long; the frame gives the others.
/// Throws InputError if a list or a word is made from a variable.
std::string to_cpp(const Expression& expression, Frame& frame,
                   const std::map<std::size_t, std::string>& variables);

/// A string literal, whatever the text holds.
std::string cpp_literal(std::string_view text);

/// "GTUNE_" and the text in capitals.
std::string macro_name(std::string text);

}  // namespace gtune::expression
