#include "common/shell.hpp"

#include <vector>

namespace gtune {
std::vector<std::string> words_of_command(const std::string& command) {
  std::vector<std::string> words(1);
  bool quoted = false;
  for (std::size_t at = 0; at < command.size(); ++at) {
    if (command[at] == '\'') {
      quoted = !quoted;
    } else if (command[at] == ' ' && !quoted) {
      words.emplace_back();
    } else {
      words.back() += command[at] == '\\' && !quoted ? command[++at] : command[at];
    }
  }
  return words;
}

std::optional<std::string> flag_value(const std::string& command, const std::string& flag) {
  const std::vector<std::string> words = words_of_command(command);
  for (std::size_t i = 0; i < words.size(); ++i) {
    if (words[i] == flag && i + 1 < words.size()) return words[i + 1];
    if (words[i].starts_with(flag + "=")) return words[i].substr(flag.size() + 1);
  }
  return std::nullopt;
}

}  // namespace gtune
