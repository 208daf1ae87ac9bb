// Splits C++ source into tokens, before preprocessing.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace gtune {

/// A name, a number, a literal, "::", or one other character. It points into the text that was scanned.
struct Word {
  std::string_view text;
  std::size_t offset = 0;
  int line = 1;

  [[nodiscard]] std::size_t end() const { return offset + text.size(); }
  [[nodiscard]] bool is_number() const { return !text.empty() && text[0] >= '0' && text[0] <= '9'; }
};

/// A preprocessor line, from its '#' on.
struct Directive {
  std::vector<Word> words;

  /// Empty past the end.
  [[nodiscard]] std::string_view operator[](std::size_t i) const {
    return i < words.size() ? words[i].text : "";
  }
};

struct Scan {
  std::vector<Word> code;
  std::vector<Directive> directives;
};

/// Skips comments, and accepts any text.
Scan scan(std::string_view text);

/// Returns only the tokens, with each directive on its own line. Texts that differ only in comments and
/// spacing give the same result.
std::string bare_code(std::string_view text);

/// Also true for the names that compilers define as macros, such as `linux`.
bool is_cpp_keyword(std::string_view name);

/// The text has Unix line ends. Throws InputError.
std::string read_source(const std::filesystem::path& file);

}  // namespace gtune
