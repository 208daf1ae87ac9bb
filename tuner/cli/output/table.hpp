#pragma once

#include <string>
#include <vector>

namespace gtune {

/// Text on one line: control characters, which could steer a terminal, become spaces.
std::string printable(std::string text);

/// `words` in lines of up to 100 columns: the first after `heading`, and the others indented as far.
std::string paragraph(const std::string& heading, const std::string& words);

/// Columns as wide as their contents.
class Table {
 public:
  /// A letter for each column: 'l' aligns it left and 'r' right.
  explicit Table(std::string alignments) : alignments_{std::move(alignments)} {}

  /// The last cell of a short row runs on, and widens no column.
  void add(std::vector<std::string> cells);
  [[nodiscard]] std::string text() const;

 private:
  std::string alignments_;
  std::vector<std::vector<std::string>> rows_;
};

}  // namespace gtune
