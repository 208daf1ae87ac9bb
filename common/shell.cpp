#include "common/shell.hpp"

namespace gtune {

std::vector<std::string> words_of_command(std::string_view command) {
  std::vector<std::string> words;
  bool is_in_word = false;
  char quote = 0;
  for (std::size_t at = 0; at < command.size(); ++at) {
    const char letter = command[at];
    const bool separates = quote == 0 && std::isspace(static_cast<unsigned char>(letter)) != 0;
    if (!separates && !is_in_word) words.emplace_back();
    is_in_word = !separates;
    if (separates) continue;
    if (letter == quote || (quote == 0 && (letter == '"' || letter == '\''))) {
      quote = quote == 0 ? letter : '\0';
    } else {
      words.back() += letter == '\\' && quote != '\'' && at + 1 < command.size() ? command[++at] : letter;
    }
  }
  return words;
}

}  // namespace gtune
