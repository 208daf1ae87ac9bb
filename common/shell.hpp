#pragma once

#include <algorithm>
#include <cctype>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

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

inline std::string command_of_words(const std::vector<std::string>& words) {
  std::string command;
  for (const std::string& word : words) command.append(command.empty() ? "" : " ").append(shell_quoted(word));
  return command;
}

/// Splits the command as a shell would, without expanding anything. It undoes command_of_words.
std::vector<std::string> words_of_command(std::string_view command);

}  // namespace gtune
