#include "tuner/expression/spelling.hpp"

#include <algorithm>
#include <numeric>

namespace gtune {
namespace {

/// The Levenshtein distance, ignoring case.
std::size_t edits_between(std::string_view a, std::string_view b) {
  const auto lower = [](unsigned char letter) { return std::tolower(letter); };
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 0; j < b.size(); ++j) {
      const std::size_t replaced = diagonal + (lower(letter) == lower(b[j]) ? 0 : 1);
      diagonal = row[j + 1];
      row[j + 1] = std::min({replaced, row[j] + 1, diagonal + 1});
    }
  }
  return row.back();
}

}  // namespace

std::string nearest_hint(std::string_view unknown, const std::vector<std::string>& names) {
  constexpr std::size_t kMostLetters = 64;
  if (names.empty()) return "";
  const auto edits = [&](std::string_view name) {
    return edits_between(unknown.substr(0, kMostLetters), name.substr(0, kMostLetters));
  };
  return "; the nearest is '" + *std::ranges::min_element(names, {}, edits) + "'";
}

bool is_identifier(std::string_view text) {
  const auto belongs = [](unsigned char letter) { return std::isalnum(letter) != 0 || letter == '_'; };
  return !text.empty() && (text.front() < '0' || text.front() > '9') && std::ranges::all_of(text, belongs);
}

}  // namespace gtune
