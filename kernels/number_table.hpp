// Tables of numbers, as MATLAB, Octave, NumPy and spreadsheets save them; see docs/families/filters.md.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace gtune {

constexpr std::uint64_t kMaxTableBytes = 8U << 20U;

/// Holds at least one number. All numbers are finite.
struct NumberTable {
  std::size_t columns = 0;
  std::size_t rows = 0;
  std::vector<double> values;         ///< Row-major.
  std::vector<bool> is_integer_text;  ///< For each value: whether it was written as digits alone.
};

/// Drops the header and the index that pandas' `to_csv` writes; the first cell is empty if both are present.
/// Throws an InputError that begins with `source` and names the line and the cause.
NumberTable parse_number_table(std::string_view text, const std::string& source);

/// Like `parse_number_table`, for a file or a pipe of at most kMaxTableBytes.
NumberTable read_number_table(const std::filesystem::path& file);

/// pandas writes column and row numbers around a table, which look like more numbers. This function drops a
/// header row or an index column if it is unambiguous. It throws an InputError that begins with `source` if
/// the first row or column could be either labels or data.
NumberTable without_labels(const NumberTable& table, const std::string& source);

}  // namespace gtune
