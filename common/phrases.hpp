// Wording that messages share.
#pragma once

#include <fmt/format.h>

#include "common/enum_names.hpp"
#include "common/errors.hpp"

namespace gtune {

/// "1 frame", "2 frames"
template <class Count>
std::string counted(Count count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

template <class Words>
InputError not_a_choice(std::string_view what, std::string_view text, const Words& choices) {
  return InputError{fmt::format("{} cannot be '{}'; choose from: {}", what, text, fmt::join(choices, ", "))};
}

template <NamedEnum Enum>
Enum parse_name(std::string_view what, std::string_view text) {
  if (const auto value = from_name<Enum>(text)) return *value;
  throw not_a_choice(what, text, names_of(Enum{}));
}

}  // namespace gtune
