#pragma once

#include <algorithm>
#include <cctype>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace gtune {

inline std::string shell_quoted(const std::string& word) {
  const auto is_safe = [](unsigned char c) {
    return std::isalnum(c) != 0 ||
           std::string_view{"_-+=.,/:@%"}.find(static_cast<char>(c)) != std::string_view::npos;
  };
  if (!word.empty() && std::ranges::all_of(word, is_safe)) return word;
  std::string quoted = "'";
  for (const char character : word) quoted += character == '\'' ? "'\\''" : std::string(1, character);
  return quoted + "'";
}

/// What a flag was given in a line of words from shell_quoted.
std::optional<std::string> flag_value(const std::string& command, const std::string& flag);

/// Of a sweep without --seed.
constexpr std::uint64_t kDefaultSeed = 1;

}  // namespace gtune
