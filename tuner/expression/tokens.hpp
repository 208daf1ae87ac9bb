#pragma once

#include <optional>
#include <string_view>

#include "tuner/expression/datum.hpp"

namespace gtune::expression {

/// A name, a keyword, an operator or a literal. The last token of a text is empty.
struct Token {
  std::string_view text;
  std::optional<Datum> literal;
};

/// Throws Fault.
std::vector<Token> tokens_of(std::string_view text);

}  // namespace gtune::expression
