// A CUDA source as clang compiles it for a GPU. Parsing needs CUDA's headers, but no nvcc and no GPU.
#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <set>

#include "tuner/frontends/source/cursor.hpp"

namespace gtune::source {

struct ParseRequest {
  std::filesystem::path file;
  std::string text;      ///< Stands for the file's content. Ranges in the file count the bytes of this text.
  std::string preamble;  ///< Is compiled before the file. It holds -D, -U and -include as source text.
  std::vector<std::filesystem::path> includes;
  std::vector<std::string> options;            ///< nvcc's flags. Only -std and -arch change what is parsed.
  std::map<std::string, std::string> headers;  ///< Texts that stand for these files' contents.
};

/// An error in the user's code. Clang leaves the statement or declaration that has it out of the tree.
struct Error {
  Range place;
  std::string message;
  bool is_fatal = false;  ///< A header is missing.

  [[nodiscard]] std::optional<std::string> undeclared_name() const;
  /// Clang refuses a launch from device code, which nvcc accepts with -rdc=true.
  [[nodiscard]] bool is_child_launch() const;
};

/// A macro without parameters that the user's code or flags define.
struct Macro {
  std::string name;
  Range body;
  std::vector<std::string> tokens;
};

class TranslationUnit {
 public:
  /// Throws InputError if CUDA's headers are missing, or if clang fails.
  explicit TranslationUnit(const ParseRequest& request);

  [[nodiscard]] const std::string& file() const { return file_; }
  [[nodiscard]] const std::vector<Error>& errors() const { return errors_; }
  [[nodiscard]] const std::vector<Macro>& macros() const { return macros_; }
  /// The functions, function templates and methods that the user's files define, in source order.
  [[nodiscard]] const std::vector<Cursor>& functions() const { return functions_; }
  /// Their declarations without a body.
  [[nodiscard]] const std::vector<Cursor>& prototypes() const { return prototypes_; }
  /// The variables that the user's files declare outside of functions and classes.
  [[nodiscard]] const std::vector<Cursor>& variables() const { return variables_; }

  /// The file and the headers that it includes, without the system's.
  [[nodiscard]] std::set<std::string> user_files() const;

  /// What #if has switched off in the user's files.
  [[nodiscard]] std::vector<Range> skipped_ranges() const;

  /// The macro whose whole body is this literal or this expression in parentheses, or null.
  [[nodiscard]] const Macro* macro_of(const Cursor& expression) const;

  [[nodiscard]] std::string_view text_of(const Range& range) const;
  /// From the start of the range to the end of its file.
  [[nodiscard]] std::string_view text_from(const Range& range) const;

 private:
  void collect(const Cursor& scope);
  void add_macro(const Cursor& definition);
  void read_errors();

  std::string file_;
  std::unique_ptr<void, decltype(&clang_disposeIndex)> index_;
  std::unique_ptr<CXTranslationUnitImpl, decltype(&clang_disposeTranslationUnit)> unit_;
  std::vector<Error> errors_;
  std::vector<Macro> macros_;
  std::map<Range, std::size_t> macro_starts_;
  std::vector<Cursor> functions_;
  std::vector<Cursor> prototypes_;
  std::vector<Cursor> variables_;
};

}  // namespace gtune::source
