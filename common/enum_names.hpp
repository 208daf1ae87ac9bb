#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <string_view>
#include <vector>

namespace gtune {

/// An enum opts in by declaring `names_of(Enum)`, which lists its names in order. The names are the ones
/// in flags, JSON and the database, so they never change.
template <class Enum>
concept NamedEnum = requires(Enum value) { names_of(value); };

template <class... Text>
constexpr std::array<std::string_view, sizeof...(Text)> names(Text... text) {
  return {text...};
}

template <NamedEnum Enum>
constexpr std::string_view name(Enum value) {
  return names_of(value).at(static_cast<std::size_t>(value));
}

template <NamedEnum Enum>
std::vector<Enum> every() {
  std::vector<Enum> values;
  for (std::size_t i = 0; i < names_of(Enum{}).size(); ++i) values.push_back(static_cast<Enum>(i));
  return values;
}

template <NamedEnum Enum>
std::optional<Enum> from_name(std::string_view text) {
  for (std::size_t i = 0; i < names_of(Enum{}).size(); ++i) {
    if (name(static_cast<Enum>(i)) == text) return static_cast<Enum>(i);
  }
  return std::nullopt;
}

}  // namespace gtune
