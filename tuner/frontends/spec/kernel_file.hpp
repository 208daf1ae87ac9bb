// A user's .cu file, and how values get into it.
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

class KernelFile {
 public:
  /// Also reads the headers that it finds beside the files that include them, or in `includes`. `spec_name`
  /// tells its own exported header from those of other specs. Throws InputError.
  KernelFile(const std::filesystem::path& file, std::vector<std::filesystem::path> includes,
             std::string spec_name = {});

  /// Of its text and its headers'.
  [[nodiscard]] const std::string& hash() const { return hash_; }
  /// The same without what a sweep does not see: comments, spacing, the file's own values for these names,
  /// and its exported header.
  [[nodiscard]] std::string code_hash(const Definitions& given) const;
  /// Itself and its headers, but for those that gtune exported.
  [[nodiscard]] const std::set<std::filesystem::path>& files() const { return seen_; }
  [[nodiscard]] const std::set<std::string, std::less<>>& names() const { return names_; }

  /// Whether it uses the name as a macro or as a constant number, rather than for a variable or a template's
  /// parameter.
  [[nodiscard]] bool can_be_given(const std::string& name) const;

  /// Whether it may read the name from the `Tuned` of its exported header.
  [[nodiscard]] bool reads_from_header(const std::string& name) const;

  /// Whether it has `#pragma unroll NAME`.
  [[nodiscard]] bool unrolls_by(const std::string& name) const;

  /// Where the name is set outright, as by a #define with no #ifndef.
  struct Assignment {
    std::string place;  ///< "file.cu:3"
    bool is_in_header = false;
    bool is_macro = false;
  };
  [[nodiscard]] std::optional<Assignment> assignment_of(const std::string& name) const;

  /// What its own `#ifndef NAME` defines the name as, if that is one integer.
  [[nodiscard]] std::optional<std::string> fallback_of(const std::string& name) const;

  [[nodiscard]] bool includes_own_header() const { return includes_own_header_; }

  /// The hunks of a unified diff, after which the file includes `header`, and each of these names that it
  /// sets outright has the value given.
  [[nodiscard]] std::string hunks_for(const Definitions& values, const std::string& header) const;

  /// The text with these in place of its own values. Libraries' headers do not see the macros, since CUB has
  /// its own uses for names such as BLOCK_THREADS. Lines keep their numbers. `constants` replace the members
  /// of those names in its exported header.
  [[nodiscard]] std::string with(const Definitions& definitions, const Definitions& constants = {}) const;

 private:
  /// A stretch of the main file that may be replaced.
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
  /// Reads one of the user's. Of a library, it gives how the main file would include it.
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
  std::string own_header_;  ///< Its text, if it is included.
  bool includes_own_header_ = false;
  bool has_tuned_in_macro_ = false;  ///< One that takes arguments, so any name may become a member of Tuned.
  std::set<std::string> neutral_includes_;  ///< Directives that outdate nothing, as `bare_code` gives them.
  std::set<std::string, std::less<>> members_;  ///< The names that follow `::` or `.`.
  std::map<std::string, std::string> fallbacks_;
  std::set<std::string, std::less<>> names_;
  std::set<std::string, std::less<>> declared_;
  std::map<std::string, Assignment> assignments_;
  std::vector<Spot> spots_;
  std::vector<std::string> libraries_in_headers_;
};

}  // namespace gtune::spec
