#include "tuner/images/npy_header.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <optional>

#include "tuner/images/formats.hpp"
#include "tuner/images/samples.hpp"

namespace gtune {
namespace {

/// Reads the little of Python's syntax that a header's dictionary uses.
class Scanner {
 public:
  explicit Scanner(std::string_view text) : rest_{text} {}

  static void require(bool condition) {
    if (!condition) throw ImageError{"its .npy header is damaged"};
  }

  bool accept(std::string_view token) {
    skip_blanks();
    const bool found = rest_.starts_with(token);
    if (found) rest_.remove_prefix(token.size());
    return found;
  }

  std::string_view string() {
    const char quote = accept("\"") ? '"' : '\'';
    require(quote == '"' || accept("'"));
    const std::string_view text = rest_.substr(0, rest_.find(quote));
    require(text.size() < rest_.size() &&
            std::all_of(text.begin(), text.end(), [](unsigned char letter) { return std::isprint(letter); }));
    rest_.remove_prefix(text.size() + 1);
    return text;
  }

  bool boolean() {
    const bool value = accept("True");
    require(value || accept("False"));
    return value;
  }

  std::vector<std::int64_t> tuple() {
    require(accept("("));
    std::vector<std::int64_t> numbers;
    while (!accept(")")) {
      std::int64_t& number = numbers.emplace_back();
      const auto [end, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), number);
      require(error == std::errc{} && number >= 0);
      rest_.remove_prefix(end - rest_.data());
      accept("L");  // Python 2's suffix.
      accept(",");
    }
    return numbers;
  }

 private:
  void skip_blanks() { rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size())); }

  std::string_view rest_;
};

NpyHeader parse_dictionary(std::string_view text) {
  Scanner scanner{text};
  std::optional<std::string> descr;
  std::optional<bool> fortran_order;
  std::optional<std::vector<std::int64_t>> shape;
  Scanner::require(scanner.accept("{"));
  while (!scanner.accept("}")) {
    const std::string_view key = scanner.string();
    Scanner::require(scanner.accept(":"));
    if (key == "descr") {
      if (scanner.accept("[")) throw ImageError{"it is a structured array; save one of its fields instead"};
      descr = scanner.string();
    } else if (key == "fortran_order") {
      fortran_order = scanner.boolean();
    } else {
      Scanner::require(key == "shape");
      shape = scanner.tuple();
    }
    scanner.accept(",");
  }
  Scanner::require(descr && fortran_order && shape);
  return {*descr, *fortran_order, *shape};
}

}  // namespace

NpyHeader take_npy_header(std::string_view& bytes) {
  constexpr std::size_t kLengthOffset = kNpyMagic.size() + 2;
  constexpr std::size_t kLongestDictionary = 65535;
  const unsigned version = unsigned_at(bytes, kNpyMagic.size(), 1, std::endian::little);
  if (version < 1 || version > 3) {
    throw ImageError{fmt::format("it has .npy version {}, and gtune reads 1 to 3", version)};
  }
  const std::size_t length_bytes = version == 1 ? 2 : 4;
  const std::size_t length = unsigned_at(bytes, kLengthOffset, length_bytes, std::endian::little);
  Scanner::require(length <= kLongestDictionary);
  bytes.remove_prefix(kLengthOffset + length_bytes);
  check_not_truncated(bytes.size(), length);
  const std::string_view dictionary = bytes.substr(0, length);
  bytes.remove_prefix(length);
  return parse_dictionary(dictionary);
}

std::string to_bytes(const NpyHeader& header) {
  constexpr std::size_t kAlignment = 64;
  constexpr std::size_t kPrefixBytes = kNpyMagic.size() + 4;
  std::string dictionary = fmt::format("{{'descr': '{}', 'fortran_order': {}, 'shape': ({}{}), }}",
                                       header.descr, header.fortran_order ? "True" : "False",
                                       fmt::join(header.shape, ", "), header.shape.size() == 1 ? "," : "");
  dictionary.append(kAlignment - 1 - (kPrefixBytes + dictionary.size()) % kAlignment, ' ').push_back('\n');
  const std::string version_and_length{1, 0, static_cast<char>(dictionary.size()),
                                       static_cast<char>(dictionary.size() >> 8U)};
  return std::string{kNpyMagic} + version_and_length + dictionary;
}

}  // namespace gtune
