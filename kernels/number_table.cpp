#include "kernels/number_table.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "common/errors.hpp"
#include "common/files.hpp"
#include "common/phrases.hpp"

namespace gtune {
namespace {

using Text = std::string_view;

struct Line {
  std::size_t number = 0;
  Text text;
};

/// An error in a line. The source's name is added to the message later.
struct Fault : std::runtime_error {
  Fault(const Line& line, const std::string& cause)
      : std::runtime_error{fmt::format("line {}: {}", line.number, cause)} {}
};

constexpr Text kMinusSign = "\xE2\x88\x92";  // U+2212, which Nordic spreadsheets write.
constexpr Text kPadding = " \t";
constexpr Text kSeparators = " \t,;";

bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool is_control(char c) { return static_cast<unsigned char>(c) < ' ' && c != '\t'; }
bool is_beyond_ascii(char c) { return static_cast<unsigned char>(c) > '~'; }
bool has(Text text, char c) { return text.find(c) != Text::npos; }
bool all_digits(Text text) { return !text.empty() && std::ranges::all_of(text, is_digit); }
Text unsigned_part(Text text) {
  if (text.starts_with(kMinusSign)) return text.substr(kMinusSign.size());
  return text.substr(text.starts_with('-') || text.starts_with('+') ? 1 : 0);
}

Text trim_end(Text text, Text unwanted) { return text.substr(0, text.find_last_not_of(unwanted) + 1); }
Text trim(Text text, Text unwanted) {
  return trim_end(text.substr(std::min(text.find_first_not_of(unwanted), text.size())), unwanted);
}

std::string shown(Text text) {
  constexpr std::size_t kLongest = 30;
  std::string start{text.substr(0, kLongest)};
  std::ranges::replace_if(start, is_beyond_ascii, '?');
  return "'" + start + (text.size() > kLongest ? "...'" : "'");
}

/// Some lines only look like comments, and skipping them would change the table.
void check_comment(const Line& line, Text comment, bool follows_numbers) {
  for (const Text error : {"#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#NAME?", "#NULL!"}) {
    if (comment.starts_with(error)) throw Fault{line, shown(error) + " is not a number"};
  }
  if (comment.starts_with("# name: ") && follows_numbers)
    throw Fault{line, "a second variable begins here; save only one"};
  constexpr std::array<Text, 4> kPlain{"# type: matrix", "# type: float matrix", "# type: float scalar",
                                       "# type: scalar"};
  if (comment.starts_with("# type: ") && std::ranges::count(kPlain, comment) == 0)
    throw Fault{line, shown(comment) + " is not stored as a table; use save -ascii"};
}

/// The lines that hold cells, without their comments and trailing separators.
std::vector<Line> data_lines(Text text) {
  std::vector<Line> lines;
  for (std::size_t number = 1; !text.empty(); ++number) {
    const auto length = static_cast<std::size_t>(std::ranges::find_if(text, is_control) - text.begin());
    const Line line{number, text.substr(0, length)};
    text.remove_prefix(length);
    if (!text.empty() && text[0] != '\r' && text[0] != '\n')
      throw Fault{line, "this is binary data; save the numbers as text, such as CSV"};
    text.remove_prefix(text.starts_with("\r\n") ? 2 : std::min<std::size_t>(text.size(), 1));

    const Text content = trim(line.text, " \t,;\"");
    if (content.empty() || content.starts_with("sep=")) continue;
    if (content[0] == '#' || content[0] == '%') {
      check_comment(line, content, !lines.empty());
    } else {
      lines.push_back({number, trim_end(line.text.substr(0, line.text.find(" # ")), kSeparators)});
    }
  }
  return lines;
}

/// The whole table uses one separator. A comma between digits may be a decimal comma, so tabs take
/// precedence.
char separator_of(const std::vector<Line>& lines) {
  bool tab = false;
  bool comma = false;
  bool loose_comma = false;
  for (const Line& line : lines) {
    const Text text = trim(line.text, kSeparators);
    comma |= line.text.starts_with(',');
    bool quoted = false;
    for (std::size_t at = 0; at < text.size(); ++at) {
      quoted ^= text[at] == '"';
      if (quoted) continue;
      if (text[at] == ';') return ';';
      tab |= text[at] == '\t';
      comma |= text[at] == ',';
      loose_comma |= text[at] == ',' && !is_digit(text[at + 1]);
    }
  }
  if (tab && !loose_comma) return '\t';
  return comma ? ',' : ' ';
}

/// Returns the cells without the blanks and quotes around them.
std::vector<Text> cells_of(Text text, char separator) {
  std::vector<Text> cells;
  bool quoted = false;
  for (std::size_t start = 0, at = 0; at <= text.size(); ++at) {
    if (at < text.size()) {
      quoted ^= text[at] == '"';
      if (quoted || text[at] != separator) continue;
    }
    Text cell = trim(text.substr(start, at - start), kPadding);
    start = at + 1;
    if (cell.empty() && separator == ' ') continue;
    if (cell.size() >= 2 && cell.front() == '"' && cell.back() == '"')
      cell = trim(cell.substr(1, cell.size() - 2), kPadding);
    cells.push_back(cell);
  }
  while (!cells.empty() && cells.back().empty()) cells.pop_back();
  return cells;
}

/// Such as 0,25 or -1,5E-03.
bool could_be_decimal_comma(Text text) {
  const std::size_t comma = text.find(',');
  if (comma == Text::npos || !all_digits(unsigned_part(text.substr(0, comma)))) return false;
  const Text fraction = text.substr(comma + 1);
  const std::size_t exponent = fraction.find_first_of("eE");
  return all_digits(fraction.substr(0, exponent)) &&
         (exponent == Text::npos || all_digits(unsigned_part(fraction.substr(exponent + 1))));
}

/// Such as 1,024.
bool could_be_thousands(Text cell) {
  const Text digits = unsigned_part(cell);
  const std::size_t comma = digits.find(',');
  return comma <= 3 && digits[0] != '0' && digits.size() == comma + 4 && all_digits(digits.substr(comma + 1));
}

/// A table rarely holds one number, so "1,10" alone is read as a row of two. "0,25" alone is still too likely
/// to be one number.
void refuse_ambiguous_pairs(const std::vector<Line>& lines) {
  const auto content = [](const Line& line) { return trim(line.text, kSeparators); };
  const auto is_pair = [&](const Line& line) { return could_be_decimal_comma(content(line)); };
  const auto pair = std::ranges::find_if(lines, is_pair);
  if (pair == lines.end() || (lines.size() == 1 && !unsigned_part(content(*pair)).starts_with('0'))) return;
  for (const Line& line : lines) {
    if (!is_pair(line) && !all_digits(unsigned_part(content(line)))) return;
  }
  throw Fault{*pair,
              shown(content(*pair)) +
                  " is ambiguous; write a decimal point for one number, or a space after the comma for two"};
}

double number_in(const Line& line, Text cell, char separator) {
  if (cell.empty()) throw Fault{line, "a cell is empty; write 0 if that is meant"};
  const Text digits = unsigned_part(cell);
  if (separator == ',' && digits.size() > 1 && digits[0] == '0' && all_digits(digits))
    throw Fault{
        line, shown(cell) + " looks like the end of a number; commas cannot both mark digits and part cells"};
  std::string plain{cell.substr(cell[0] == '+' && !cell.starts_with("+-") ? 1 : 0)};
  if (plain.starts_with(kMinusSign)) plain.replace(0, kMinusSign.size(), "-");
  if (std::ranges::any_of(plain, is_beyond_ascii))
    throw Fault{line, shown(cell) + " is not a number; it has characters outside ASCII"};
  if (could_be_decimal_comma(plain)) plain[plain.find(',')] = '.';
  double value = 0;
  const auto [end, error] = std::from_chars(plain.data(), plain.data() + plain.size(), value);
  if (error == std::errc::result_out_of_range) throw Fault{line, shown(cell) + " is out of range"};
  if (error != std::errc{})
    throw Fault{line, shown(cell) + " is not a number; a header, a title or a comment must begin with #"};
  if (end != plain.data() + plain.size()) {
    const bool has_marks = has(" \t,;.'", *end);
    throw Fault{line, shown(cell) + " is not a number" +
                          (has_marks ? "; use one kind of separator, and no thousands marks" : "")};
  }
  if (!std::isfinite(value)) throw Fault{line, shown(cell) + " is not a finite number"};
  return value;
}

/// A comma inside a cell is a decimal comma only if the table as a whole leaves no doubt.
class DecimalMarks {
 public:
  void note(const Line& line, Text cell) {
    has_point_ |= has(cell, '.');
    if (!has(cell, ',')) return;
    if (first_comma_.text.empty()) first_comma_ = {line.number, cell};
    is_certain_ |= !could_be_thousands(cell);
  }

  void check() const {
    if (first_comma_.text.empty() || (is_certain_ && !has_point_)) return;
    throw Fault{first_comma_, shown(first_comma_.text) + " is ambiguous, as " +
                                  (has_point_ ? "other cells have points" : "the comma may mark thousands") +
                                  "; write decimal points, and no thousands marks"};
  }

 private:
  Line first_comma_;
  bool has_point_ = false;
  bool is_certain_ = false;
};

/// Whether the first line is an empty cell and then 0, 1, 2..., and the other lines begin with 0, 1, 2...
bool has_header_and_index(const std::vector<Line>& lines, char separator) {
  const std::vector<Text> header = cells_of(lines[0].text, separator);
  if (lines.size() < 2 || header.size() < 2 || !header[0].empty()) return false;
  for (std::size_t at = 1; at < header.size(); ++at) {
    if (header[at] != std::to_string(at - 1)) return false;
  }
  for (std::size_t at = 1; at < lines.size(); ++at) {
    const std::vector<Text> cells = cells_of(lines[at].text, separator);
    if (cells.size() != header.size() || cells[0] != std::to_string(at - 1)) return false;
  }
  return true;
}

NumberTable table_of(std::vector<Line> lines) {
  const char separator = separator_of(lines);
  const bool is_labelled = has_header_and_index(lines, separator);
  if (is_labelled) lines.erase(lines.begin());
  if (separator == ',' && !is_labelled) refuse_ambiguous_pairs(lines);
  NumberTable table;
  DecimalMarks marks;
  std::size_t margin = 0;  // Empty columns to the left of the table.
  for (const Line& line : lines) {
    std::vector<Text> cells = cells_of(line.text, separator);
    if (is_labelled) cells.erase(cells.begin());
    const auto empty =
        static_cast<std::size_t>(std::ranges::find_if_not(cells, &Text::empty) - cells.begin());
    if (table.rows == 0) margin = empty;
    if (empty < margin) throw Fault{lines[0], "a cell is empty; write 0 if that is meant"};
    for (std::size_t at = margin; at < cells.size(); ++at) {
      table.values.push_back(number_in(line, cells[at], separator));
      table.is_integer_text.push_back(all_digits(unsigned_part(cells[at])));
      marks.note(line, cells[at]);
    }
    const std::size_t count = cells.size() - margin;
    if (table.rows++ == 0) table.columns = count;
    if (count != table.columns) {
      throw Fault{line, fmt::format("it has {}, but line {} has {}", counted(count, "number"),
                                    lines[0].number, table.columns)};
    }
  }
  marks.check();
  return table;
}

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

NumberTable parse_number_table(std::string_view text, const std::string& source) {
  const std::string decoded = decoded_text(std::string{text}, source);
  try {
    std::vector<Line> lines = data_lines(decoded);
    if (lines.empty()) throw InputError{source + " holds no numbers"};
    return table_of(std::move(lines));
  } catch (const Fault& fault) {
    throw InputError{source + ", " + fault.what()};
  }
}

NumberTable read_number_table(const std::filesystem::path& file) {
  return parse_number_table(read_file(file, kMaxTableBytes), "'" + file.string() + "'");
}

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
