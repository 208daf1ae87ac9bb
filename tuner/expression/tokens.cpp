#include "tuner/expression/tokens.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

namespace gtune::expression {
namespace {

bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }
bool is_in_name(char letter) {
  return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_';
}

Token number_at(std::string_view text) {
  const bool has_base = text.size() > 2 && text[0] == '0' && std::string_view{"xXbB"}.find(text[1]) < 4;
  std::size_t length = 1;
  for (; length < text.size(); ++length) {
    const bool is_sign =
        !has_base && (text[length] == '-' || text[length] == '+') && (text[length - 1] | ' ') == 'e';
    if (!is_in_name(text[length]) && text[length] != '.' && !is_sign) break;
  }
  text = text.substr(0, length);
  std::string digits{text.substr(has_base ? 2 : 0)};
  std::erase(digits, '_');
  const auto read = [&](auto number, auto... base) -> Token {
    const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), number, base...);
    if (error == std::errc::result_out_of_range) throw Fault{fmt::format("{:.40} is past 64 bits", text)};
    if (error != std::errc{} || end != digits.data() + digits.size())
      throw Fault{fmt::format("'{:.40}' is not a number", text)};
    return {text, number};
  };
  if (has_base) return read(std::int64_t{}, (text[1] | ' ') == 'x' ? 16 : 2);
  return std::ranges::all_of(digits, is_digit) ? read(std::int64_t{}) : read(0.0);
}

Token word_at(std::string_view text) {
  const std::size_t end = text.find(text[0], 1);
  if (end == std::string_view::npos) throw Fault{"a quotation is not closed"};
  const std::string word{text.substr(1, end - 1)};
  if (word.find('\\') != std::string::npos) throw Fault{"a word cannot hold a backslash"};
  return {text.substr(0, end + 1), word};
}

Token token_at(std::string_view text) {
  if (is_digit(text[0]) || (text[0] == '.' && text.size() > 1 && is_digit(text[1]))) return number_at(text);
  if (text[0] == '\'' || text[0] == '"') return word_at(text);
  if (is_in_name(text[0])) {
    const std::string_view name{text.begin(), std::ranges::find_if_not(text, is_in_name)};
    if (name == "True" || name == "False") return {name, Datum::truth(name == "True")};
    return {name};
  }
  if (text.starts_with("&&") || text.starts_with("||")) throw Fault{"write 'and' for && and 'or' for ||"};
  for (const std::string_view pair : {"**", "//", "<<", ">>", "<=", ">=", "==", "!="}) {
    if (text.starts_with(pair)) return {pair};
  }
  // The whole of a UTF-8 character, so that a message can quote it.
  return {{text.begin(),
           std::find_if(text.begin() + 1, text.end(), [](char byte) { return (byte & 0xc0) != 0x80; })}};
}

}  // namespace

std::vector<Token> tokens_of(std::string_view text) {
  std::vector<Token> tokens;
  for (std::size_t at = 0; (at = text.find_first_not_of(" \t\r\n", at)) != std::string_view::npos;)
    at += tokens.emplace_back(token_at(text.substr(at))).text.size();
  tokens.emplace_back();
  return tokens;
}

}  // namespace gtune::expression
