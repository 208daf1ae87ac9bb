#include "kernels/table_labels.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "common/errors.hpp"

namespace gtune {
namespace {

enum class FirstRow : std::uint8_t { kNumbers, kLabels, kEither };

NumberTable transposed(const NumberTable& table) {
  NumberTable turned{table.rows, table.columns};
  for (std::size_t column = 0; column < table.columns; ++column) {
    for (std::size_t at = column; at < table.values.size(); at += table.columns) {
      turned.values.push_back(table.values[at]);
      turned.is_integer_text.push_back(table.is_integer_text[at]);
    }
  }
  return turned;
}

NumberTable without_first_row(const NumberTable& table) {
  const auto row = static_cast<std::ptrdiff_t>(table.columns);
  return {table.columns,
          table.rows - 1,
          {table.values.begin() + row, table.values.end()},
          {table.is_integer_text.begin() + row, table.is_integer_text.end()}};
}

bool first_row_counts_from(const NumberTable& table, double first, bool as_integers = true) {
  for (std::size_t at = 0; at < table.columns; ++at) {
    if (table.is_integer_text[at] != as_integers || table.values[at] != first + static_cast<double>(at))
      return false;
  }
  return true;
}

/// Most filters are symmetric about their centre, with or without a change of sign.
bool is_symmetric(const std::vector<double>& taps) {
  const auto is_opposite = [](double a, double b) { return a == -b; };
  const auto centre = taps.begin() + std::ssize(taps) / 2;
  return std::equal(taps.begin(), centre, taps.rbegin()) ||
         std::equal(taps.begin(), centre, taps.rbegin(), is_opposite);
}

/// pandas numbers its columns from 0, and writes every float with a point or an exponent. Real filters begin
/// with 0, 1, 2 too, such as the diagonal Sobel filter, but those are square and symmetric.
FirstRow first_row_of(const NumberTable& table) {
  // A spreadsheet or numpy.savetxt gives the header of a square filter the format of its taps.
  if (table.columns > 2 && table.rows == table.columns + 1 && first_row_counts_from(table, 0, false))
    return FirstRow::kEither;
  const bool from_zero = first_row_counts_from(table, 0);
  const bool counts = from_zero || (table.columns > 1 && first_row_counts_from(table, 1));
  if (table.rows < 2 || !counts) return FirstRow::kNumbers;
  const NumberTable rest = without_first_row(table);
  const auto integers = static_cast<std::size_t>(std::ranges::count(rest.is_integer_text, true));
  if (integers == 0 && from_zero && (rest.columns > 2 || (rest.columns == 2 && rest.rows == 2)))
    return FirstRow::kLabels;
  if (integers == 0) return FirstRow::kEither;
  if (!from_zero) return FirstRow::kNumbers;
  if (table.columns == 1) {
    const bool spoils_symmetry = rest.rows > 2 && is_symmetric(rest.values) && !is_symmetric(table.values);
    return spoils_symmetry ? FirstRow::kEither : FirstRow::kNumbers;
  }
  const bool is_square_of_integers = table.rows == table.columns && integers == rest.values.size();
  return is_square_of_integers && is_symmetric(table.values) ? FirstRow::kNumbers : FirstRow::kEither;
}

}  // namespace

NumberTable without_labels(const NumberTable& table, const std::string& source) {
  const NumberTable turned = transposed(table);
  const FirstRow row = first_row_of(table);
  const FirstRow column = first_row_of(turned);
  if (row == FirstRow::kLabels) return without_first_row(table);
  if (column == FirstRow::kLabels) return transposed(without_first_row(turned));
  if (row == FirstRow::kNumbers && column == FirstRow::kNumbers) return table;
  throw InputError{fmt::format(
      "{0}: its first {1} could be {2}. If it is, remove it (in pandas, give to_csv header=False and "
      "index=False); if it holds values, write only the first one with a point, as {3}.0",
      source, row == FirstRow::kEither ? "row" : "column",
      row == FirstRow::kEither ? "a header of column numbers" : "an index of row numbers", table.values[0])};
}

}  // namespace gtune
