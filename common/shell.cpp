#include "common/shell.hpp"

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

}  // namespace gtune
