#include "tuner/frontends/spec/kernel_file.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <ranges>
#include <regex>

#include "common/hash.hpp"
#include "tuner/expression/spelling.hpp"
#include "tuner/expression/to_cpp.hpp"

namespace gtune::spec {
namespace {

namespace fs = std::filesystem;

constexpr int kDeepestInclude = 200;
/// In the first line of an exported header, after the family's name.
constexpr std::string_view kExportedMark = " as tuned by gtune ";

bool is_type_word(std::string_view word) {
  constexpr std::array kWords{"int",    "unsigned", "long", "short", "char",     "float",
                              "double", "bool",     "auto", "dim3",  "typename", "class"};
  return word.ends_with("_t") || std::ranges::count(kWords, word) > 0;
}

/// Whether `code[at]` is the name in `const int NAME = 16;`, or in one that lists several.
bool names_a_constant(const std::vector<Word>& code, std::size_t at) {
  if (at + 3 >= code.size() || code[at + 1].text != "=" || !code[at + 2].is_number()) return false;
  if (code[at + 3].text != ";" && code[at + 3].text != ",") return false;
  bool is_constant = false;
  for (std::size_t i = at; i-- > 0 && code[i].text.find_first_of(";{}") != 0;) {
    if (code[i].text == "<" || code[i].text == "(" || at - i > 64) return false;
    is_constant |= code[i].text == "const" || code[i].text == "constexpr";
  }
  return is_constant;
}

/// `<name>` or `"name"`; empty if a macro gives it.
std::string included_by(const Directive& directive, std::string_view text) {
  if (directive[2].starts_with('"')) return std::string{directive[2]};
  if (directive[2] != "<" || directive.words.back().text != ">") return "";
  return std::string{
      text.substr(directive.words[2].offset, directive.words.back().end() - directive.words[2].offset)};
}

/// Whether an open #if tests that the name is defined. Kernels for Kernel Tuner test `kernel_tuner` instead.
bool is_guarded(std::string_view name, const std::vector<const Directive*>& open) {
  return std::ranges::any_of(open, [&](const Directive* test) {
    return std::ranges::any_of(
        test->words, [&](const Word& word) { return word.text == name || word.text == "kernel_tuner"; });
  });
}

std::string defining(const Definitions& macros) {
  std::string text;
  for (const auto& [name, value] : macros) text += fmt::format("#undef {0}\n#define {0} {1}\n", name, value);
  return text;
}

}  // namespace

bool is_exported_header(std::string_view text, const std::string& spec_name) {
  return text.starts_with("// " + spec_name + std::string{kExportedMark});
}

bool is_toolkit_folder(const fs::path& folder) {
  std::error_code absent;
  return fs::exists(folder / "cuda_runtime.h", absent) || folder.filename() == "cccl";
}

KernelFile::KernelFile(const fs::path& file, std::vector<fs::path> includes, std::string spec_name)
    : name_{file.filename().string()},
      text_{read_source(file)},
      includes_{std::move(includes)},
      spec_name_{std::move(spec_name)} {
  seen_.insert(fs::weakly_canonical(file));
  read({file}, text_);
  std::ranges::sort(spots_, {}, &Spot::begin);
}

void KernelFile::read(const Place& place, const std::string& text) {
  const fs::path& file = place.file;
  hash_ = hash_text(hash_ + text);
  const Scan scanned = scan(text);
  const bool is_main = place.depth == 0;
  if (!is_main) headers_code_hash_ = hash_text(headers_code_hash_ + bare_code(text));
  note_code(scanned.code, file, is_main);
  std::vector<const Directive*> open;
  for (const Directive& directive : scanned.directives) {
    const auto note = [&](Spot::Kind kind, std::string_view name) {
      const Word& last = directive.words.back();
      if (is_main)
        spots_.push_back({kind, directive.words[0].offset, last.end(), std::string{name}, last.line + 1});
    };
    if (directive[1] == "include") {
      const std::string include = included_by(directive, text);
      const auto library = include.empty() ? std::nullopt : follow(include, place);
      if (!library) continue;
      note(Spot::Kind::kLibrary, "");
      if (!is_main) libraries_in_headers_.push_back(*library);
      continue;
    }
    note_names(directive);
    if (directive[1].starts_with("if")) open.push_back(&directive);
    if (directive[1] == "endif" && !open.empty()) open.pop_back();
    if (directive[1] == "pragma" && directive[2] == "unroll")
      note(Spot::Kind::kUnroll, directive[directive[3] == "(" ? 4 : 3]);
    if (directive[1] != "define") continue;
    if (!open.empty() && (*open.back())[1] == "ifndef" && (*open.back())[2] != directive[2])
      note_shared_guard(*open.back(), file, is_main);
    note(Spot::Kind::kDefine, directive[2]);
    if (!is_guarded(directive[2], open))
      assignments_[std::string{directive[2]}] = {fmt::format("{}:{}", file.string(), directive.words[0].line),
                                                 !is_main, true};
    else if (is_main && directive.words.size() == 4 &&
             directive[3].find_first_not_of("0123456789") == std::string::npos)
      fallbacks_[std::string{directive[2]}] = directive[3];
  }
}

void KernelFile::note_names(const Directive& directive) {
  for (std::size_t i = 0; i < directive.words.size(); ++i) {
    names_.emplace(directive[i]);
    if (i > 0 && (directive[i - 1] == "::" || directive[i - 1] == ".")) members_.emplace(directive[i]);
    has_tuned_in_macro_ |= directive[i] == "Tuned" && directive[1] == "define" && directive[3] == "(";
  }
}

/// Defining the name that an #ifndef tests would also remove the other macros inside that #ifndef.
void KernelFile::note_shared_guard(const Directive& guard, const fs::path& file, bool is_main) {
  const std::string name{guard[2]};
  const Word& first = guard.words.front();
  if (name == "kernel_tuner" || (is_main && std::ranges::count(spots_, first.offset, &Spot::begin) > 0))
    return;
  assignments_[name] = {fmt::format("{}:{}", file.string(), first.line), !is_main, true};
  if (is_main) spots_.push_back({Spot::Kind::kSharedGuard, first.offset, guard.words.back().end(), name});
}

void KernelFile::note_code(const std::vector<Word>& code, const fs::path& file, bool is_main) {
  for (std::size_t i = 0; i < code.size(); ++i) {
    if (!is_identifier(code[i].text)) continue;
    const std::string& name = *names_.emplace(code[i].text).first;
    if (i > 0 && (code[i - 1].text == "::" || code[i - 1].text == ".")) members_.insert(name);
    if (names_a_constant(code, i)) {
      assignments_[name] = {fmt::format("{}:{}", file.string(), code[i].line), !is_main, false};
      if (is_main) spots_.push_back({Spot::Kind::kConstant, code[i + 2].offset, code[i + 2].end(), name});
    } else if (i > 0 && is_type_word(code[i - 1].text)) {
      declared_.insert(name);
    }
  }
}

std::optional<std::string> KernelFile::follow(const std::string& include, const Place& from) {
  const std::string name = include.substr(1, include.size() - 2);
  std::vector<std::pair<fs::path, fs::path>> folders;
  if (include.starts_with('"'))
    folders.emplace_back(from.file.parent_path(), from.spelling.parent_path() / name);
  for (const fs::path& folder : includes_) folders.emplace_back(folder, name);
  for (const auto& [folder, spelling] : folders) {
    const fs::path header = folder / name;
    std::error_code absent;
    if (!fs::is_regular_file(header, absent) || is_toolkit_folder(folder)) continue;
    const fs::path canonical = fs::weakly_canonical(header);
    if (from.depth >= kDeepestInclude || seen_.contains(canonical)) return std::nullopt;
    const std::string text = read_source(header);
    // The exported header is treated as a library, so it neither overrides the values that are tried nor
    // makes the winners out of date.
    if (is_exported_header(text, spec_name_)) {
      own_header_ = text;
      includes_own_header_ = true;
      neutral_includes_.insert(bare_code("#include " + include));
    }
    if (text.find(kExportedMark) < text.find('\n')) return '"' + spelling.string() + '"';
    seen_.insert(canonical);
    read({header, spelling, from.depth + 1}, text);
    return std::nullopt;
  }
  // It may be the exported header, which a build has not written yet.
  if (include.starts_with('"')) neutral_includes_.insert(bare_code("#include " + include));
  includes_own_header_ |= fs::path{name}.filename() == spec_name_ + "_tuned.h";
  return include;
}

std::string KernelFile::code_hash(const Definitions& given) const {
  std::string text = text_;
  for (const Spot& spot : spots_ | std::views::reverse) {
    if (!given.contains(spot.name)) continue;
    if (spot.kind == Spot::Kind::kDefine) text.erase(spot.begin, spot.end - spot.begin);
    if (spot.kind == Spot::Kind::kConstant)
      text.replace(spot.begin, spot.end - spot.begin, given.at(spot.name));
  }
  std::string code = bare_code(text);
  const auto erase = [&](const std::string& lines) {
    for (std::size_t at = 0; (at = code.find(lines, at)) != std::string::npos;) code.erase(at, lines.size());
  };
  std::ranges::for_each(neutral_includes_, erase);
  for (const auto& [name, value] : given) erase(bare_code("#ifndef " + name + "\n#endif"));
  return hash_text(bare_code(code) + headers_code_hash_);
}

bool KernelFile::reads_from_header(const std::string& name) const {
  return !own_header_.empty() && names_.contains("Tuned") &&
         (has_tuned_in_macro_ ? names_ : members_).contains(name);
}

std::optional<std::string> KernelFile::fallback_of(const std::string& name) const {
  const auto found = fallbacks_.find(name);
  return found == fallbacks_.end() ? std::nullopt : std::optional{found->second};
}

std::string KernelFile::hunks_for(const Definitions& values, const std::string& header) const {
  const auto line_count = [](std::string_view text) { return std::ranges::count(text, '\n'); };
  std::string hunks = includes_own_header() ? "" : fmt::format("@@ -0,0 +1 @@\n+#include \"{}\"\n", header);
  std::ptrdiff_t added = includes_own_header() ? 0 : 1;
  for (auto spot = spots_.begin(); spot != spots_.end();) {
    // The whole lines of this spot, with every other spot that lies on them.
    const std::size_t begin = text_.rfind('\n', spot->begin) + 1;
    const std::size_t end = std::min(text_.find('\n', spot->end), text_.size());
    std::string edited;
    std::size_t copied = begin;
    for (; spot != spots_.end() && spot->end <= end; ++spot) {
      const bool is_define = spot->kind == Spot::Kind::kDefine;
      if (!values.contains(spot->name) || (!is_define && spot->kind != Spot::Kind::kConstant)) continue;
      edited += text_.substr(copied, spot->begin - copied) +
                (is_define ? "#define " + spot->name + " " : "") + values.at(spot->name);
      copied = spot->end;
    }
    if (copied == begin) continue;
    const std::string old = text_.substr(begin, end - begin);
    const std::ptrdiff_t first = line_count(std::string_view{text_}.substr(0, begin)) + 1;
    hunks += fmt::format("@@ -{},{} +{} @@\n-{}\n+{}{}\n", first, line_count(old) + 1, first + added,
                         std::regex_replace(old, std::regex{"\n"}, "\n-"), edited,
                         text_.substr(copied, end - copied));
    added -= line_count(old);
  }
  return hunks;
}

/// The include guard in this copy then keeps the real header from being included.
std::string KernelFile::own_header_with(const Definitions& constants) const {
  if (constants.empty()) return "";
  std::string text = own_header_;
  for (const auto& [name, value] : constants) {
    text =
        std::regex_replace(text, std::regex{"static constexpr (int|long long|double) " + name + " = [^;]*;"},
                           fmt::format("static constexpr auto {} = {};", name, value));
    text = std::regex_replace(text, std::regex{"typedef [^;]* " + name + ";"},
                              fmt::format("typedef {} {};", value, name));
  }
  return text;
}

bool KernelFile::can_be_given(const std::string& name) const {
  return assignments_.contains(name) || (names_.contains(name) && !declared_.contains(name));
}

bool KernelFile::unrolls_by(const std::string& name) const {
  return std::ranges::any_of(
      spots_, [&](const Spot& spot) { return spot.kind == Spot::Kind::kUnroll && spot.name == name; });
}

std::optional<KernelFile::Assignment> KernelFile::assignment_of(const std::string& name) const {
  const auto found = assignments_.find(name);
  return found == assignments_.end() ? std::nullopt : std::optional{found->second};
}

std::string KernelFile::replacement(const Spot& spot, const Definitions& definitions,
                                    const Definitions& macros) const {
  std::string original = text_.substr(spot.begin, spot.end - spot.begin);
  std::string resume = fmt::format("#line {}", spot.next_line);
  if (spot.kind == Spot::Kind::kLibrary) {
    std::string hidden;
    for (const auto& [name, value] : macros) hidden += "#undef " + name + "\n";
    return macros.empty() ? original : hidden + original + "\n" + defining(macros) + resume;
  }
  const auto value = definitions.find(spot.name);
  if (value == definitions.end()) return original;
  if (spot.kind == Spot::Kind::kSharedGuard) return "#if 1";
  if (spot.kind == Spot::Kind::kConstant) return macros.contains(spot.name) ? original : value->second;
  if (spot.kind == Spot::Kind::kDefine) return macros.contains(spot.name) ? resume : original;
  // nvcc expands no macro in a pragma. As in Kernel Tuner, 0 leaves the loop to the compiler.
  if (value->second == "0" && original.ends_with(spot.name)) return resume;
  return original.replace(original.find(spot.name, original.find("unroll") + 6), spot.name.size(),
                          value->second);
}

std::string KernelFile::with(const Definitions& definitions, const Definitions& constants) const {
  Definitions macros = definitions;
  std::erase_if(macros, [&](const auto& macro) {
    return !assignment_of(macro.first).value_or(Assignment{.is_macro = true}).is_macro;
  });
  std::string text = own_header_with(constants);
  // The user's headers cannot be edited, so what they include comes before the macros.
  for (const std::string& library : macros.empty() ? std::vector<std::string>{} : libraries_in_headers_)
    text += fmt::format("#if __has_include({0})\n#include {0}\n#endif\n", library);
  text += defining(macros) + "#line 1 " + expression::cpp_literal(name_) + "\n";
  std::size_t copied = 0;
  for (const Spot& spot : spots_) {
    text += text_.substr(copied, spot.begin - copied) + replacement(spot, definitions, macros);
    copied = spot.end;
  }
  return text + text_.substr(copied) + "\n\n";
}

}  // namespace gtune::spec
