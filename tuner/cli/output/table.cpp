#include "tuner/cli/output/table.hpp"

#include <algorithm>
#include <sstream>
#include <utility>

namespace gtune {
namespace {

/// In characters rather than UTF-8 bytes.
std::size_t width_of(const std::string& text) {
  return static_cast<std::size_t>(
      std::ranges::count_if(text, [](unsigned char byte) { return (byte & 0xc0U) != 0x80; }));
}

}  // namespace

std::string printable(std::string text) {
  std::ranges::replace_if(
      text, [](unsigned char byte) { return byte < ' ' || byte == 0x7f; }, ' ');
  return text;
}

std::string paragraph(const std::string& heading, const std::string& words) {
  constexpr std::size_t kColumns = 100;
  std::istringstream stream{printable(words)};
  std::string text;
  std::string line = heading;
  const char* space = "";
  for (std::string word; stream >> word; space = " ") {
    if (*space != 0 && width_of(line) + 1 + width_of(word) > kColumns) {
      text += std::exchange(line, std::string(width_of(heading), ' ')) + '\n';
      space = "";
    }
    line += space + word;
  }
  return text + line + '\n';
}

void Table::add(std::vector<std::string> cells) {
  for (std::string& cell : cells) cell = printable(std::move(cell));
  rows_.push_back(std::move(cells));
}

std::string Table::text() const {
  const auto aligned_cells = [&](const std::vector<std::string>& row) {
    return row.size() - (row.size() < alignments_.size() ? 1 : 0);
  };
  std::vector<std::size_t> widths(alignments_.size());
  for (const auto& row : rows_) {
    for (std::size_t i = 0; i < aligned_cells(row); ++i)
      widths.at(i) = std::max(widths.at(i), width_of(row[i]));
  }
  std::string text;
  for (const auto& row : rows_) {
    std::string line;
    for (std::size_t i = 0; i < row.size(); ++i) {
      const std::string padding(i < aligned_cells(row) ? widths[i] - width_of(row[i]) : 0, ' ');
      line += (alignments_[i] == 'r' ? padding + row[i] : row[i] + padding) + "  ";
    }
    text += line.substr(0, line.find_last_not_of(' ') + 1) + '\n';
  }
  return text;
}

}  // namespace gtune
