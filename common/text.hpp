#pragma once

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace gtune {

/// The byte-order mark.
inline constexpr std::string_view kUtf8Mark = "\xef\xbb\xbf";

inline std::string_view as_text(std::span<const std::byte> bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

inline std::string lower_case(std::string_view text) {
  std::string lower{text};
  for (char& letter : lower) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  return lower;
}

inline bool contains_any(std::string_view text, std::initializer_list<std::string_view> parts) {
  return std::ranges::any_of(
      parts, [&](std::string_view part) { return text.find(part) != std::string_view::npos; });
}

template <class Prefixes = std::initializer_list<std::string_view>>
bool starts_with_any(std::string_view text, const Prefixes& prefixes) {
  return std::ranges::any_of(prefixes, [&](std::string_view prefix) { return text.starts_with(prefix); });
}

inline std::string first_line_of(std::string_view text) {
  return std::string{text.substr(0, text.find('\n'))};
}

/// Leaves out empty parts. The parts point into `text`.
inline std::vector<std::string_view> split_at(std::string_view text, std::string_view separators) {
  std::vector<std::string_view> parts;
  for (std::size_t at = 0; (at = text.find_first_not_of(separators, at)) != std::string_view::npos;)
    at += parts.emplace_back(text.substr(at, text.find_first_of(separators, at) - at)).size();
  return parts;
}

/// Unset unless the whole text is a number.
template <class Number = std::int64_t>
std::optional<Number> as_number(std::string_view text) {
  Number value = 0;
  const auto [rest, error] = std::from_chars(text.begin(), text.end(), value);
  return error == std::errc{} && rest == text.end() ? std::optional{value} : std::nullopt;
}

}  // namespace gtune
