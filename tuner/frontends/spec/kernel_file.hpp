// A user's .cu file, and the substitution of values into it.
#pragma once

#include <map>
#include <optional>
#include <set>

#include "common/source_code.hpp"

namespace gtune::spec {

/// Names with the C++ that stands for each.
using Definitions = std::map<std::string, std::string>;

/// Whether `gtune export` wrote this text for the spec of that name.
bool is_exported_header(std::string_view text, const std::string& spec_name);

/// A build's flags often name the toolkit's own headers, which are not the user's.
bool is_toolkit_folder(const std::filesystem::path& folder);

class KernelFile {
 public:
  /// Also reads the headers that are beside the files that include them, or in `includes`. `spec_name`
  /// distinguishes this spec's exported header from those of other specs. Throws InputError.
  KernelFile(const std::filesystem::path& file, std::vector<std::filesystem::path> includes,
             std::string spec_name = {});

  /// A hash of the text of the file and its headers.
  [[nodiscard]] const std::string& hash() const { return hash_; }
  /// Like `hash`, but ignores what does not affect a sweep: comments, spacing, the file's own values for the
  /// `given` names, and its exported header.
  [[nodiscard]] std::string code_hash(const Definitions& given) const;
  /// The file and its headers, except the headers that gtune exported.
  [[nodiscard]] const std::set<std::filesystem::path>& files() const { return seen_; }
  [[nodiscard]] const std::set<std::string, std::less<>>& names() const { return names_; }

  /// Whether the file uses the name as a macro or a numeric constant, and not as a variable or a template
  /// parameter.
  [[nodiscard]] bool can_be_given(const std::string& name) const;

  /// Whether the file may read the name from the `Tuned` of its exported header.
  [[nodiscard]] bool reads_from_header(const std::string& name) const;

  /// Whether the file has `#pragma unroll NAME`.
  [[nodiscard]] bool unrolls_by(const std::string& name) const;

  /// Where the name is set unconditionally, as by a #define with no #ifndef.
  struct Assignment {
    std::string place;  ///< "file.cu:3"
    bool is_in_header = false;
    bool is_macro = false;
  };
  [[nodiscard]] std::optional<Assignment> assignment_of(const std::string& name) const;

  /// The value that the file's own `#ifndef NAME` gives the name, if the value is a single integer.
  [[nodiscard]] std::optional<std::string> fallback_of(const std::string& name) const;

  [[nodiscard]] bool includes_own_header() const { return includes_own_header_; }

  /// Returns the hunks of a unified diff that makes the file include `header`, and gives the value from
  /// `values` to each name that the file sets unconditionally.
  [[nodiscard]] std::string hunks_for(const Definitions& values, const std::string& header) const;

  /// Returns the text with `definitions` in place of the file's own values. Library headers do not see the
  /// macros, because CUB has its own uses for names such as BLOCK_THREADS. Line numbers are preserved.
  /// `constants` replace the members with those names in the exported header.
  [[nodiscard]] std::string with(const Definitions& definitions, const Definitions& constants = {}) const;

 private:
  /// A range of the main file's text that may be replaced.
  struct Spot {
    enum class Kind : std::uint8_t { kDefine, kConstant, kUnroll, kLibrary, kSharedGuard };

    Kind kind = Kind::kDefine;
    std::size_t begin = 0;
    std::size_t end = 0;
    std::string name;
    int next_line = 0;
  };

  /// A file that is read.
  struct Place {
    std::filesystem::path file;
    std::filesystem::path spelling;  ///< As the main file would include it.
    int depth = 0;
  };

  void read(const Place& place, const std::string& text);
  void note_code(const std::vector<Word>& code, const std::filesystem::path& file, bool is_main);
  void note_names(const Directive& directive);
  void note_shared_guard(const Directive& guard, const std::filesystem::path& file, bool is_main);
  /// Reads the header if it is the user's. For a library header, returns how the main file would include it.
  std::optional<std::string> follow(const std::string& include, const Place& from);
  [[nodiscard]] std::string replacement(const Spot& spot, const Definitions& definitions,
                                        const Definitions& macros) const;
  [[nodiscard]] std::string own_header_with(const Definitions& constants) const;

  std::string name_;
  std::string text_;
  std::vector<std::filesystem::path> includes_;
  std::set<std::filesystem::path> seen_;
  std::string spec_name_;
  std::string hash_;
  std::string headers_code_hash_;
  std::string own_header_;  ///< The text of the spec's exported header, if it is included.
  bool includes_own_header_ = false;
  /// A macro with arguments uses Tuned, so any name may become a member of Tuned.
  bool has_tuned_in_macro_ = false;
  /// Directives that do not affect the code hash, as `bare_code` gives them.
  std::set<std::string> neutral_includes_;
  std::set<std::string, std::less<>> members_;  ///< The names that follow `::` or `.`.
  std::map<std::string, std::string> fallbacks_;
  std::set<std::string, std::less<>> names_;
  std::set<std::string, std::less<>> declared_;
  std::map<std::string, Assignment> assignments_;
  std::vector<Spot> spots_;
  std::vector<std::string> libraries_in_headers_;
};

}  // namespace gtune::spec
