#include "tuner/frontends/spec/conditionals.hpp"

namespace gtune::spec {

void Conditionals::read(const Directive& directive) {
  const std::string_view kind = directive[1];
  if (kind.starts_with("if")) open_.push_back({.is_settled = !is_live()});
  if (!open_.empty() && (kind.starts_with("if") || kind == "elif" || kind == "else")) {
    Group& group = open_.back();
    const std::optional<bool> verdict = group.is_settled ? false : holds(directive);
    group.is_live = verdict.value_or(true);
    group.is_settled |= verdict.value_or(false);
  }
  if (kind == "endif" && !open_.empty()) open_.pop_back();
  if (!is_live()) return;
  if (kind == "undef") macros_.numbers.erase(std::string{directive[2]});
  if (kind == "define" && directive.words.size() > 2)
    macros_.numbers[std::string{directive[2]}] = joined(std::span{directive.words}.subspan(3));
}

std::optional<bool> Conditionals::is_defined(std::string_view name) const {
  if (is_macro(name)) return true;
  // Names that begin with two underscores are reserved for the compiler.
  return name.starts_with("__") ? std::nullopt : std::optional{false};
}

std::optional<bool> Conditionals::holds(const Directive& test) const {
  if (test[1] == "else") return true;
  if (test[1] == "ifdef" || test[1] == "ifndef") {
    const std::optional<bool> defined = is_defined(test[2]);
    return defined ? std::optional{*defined == (test[1] == "ifdef")} : std::nullopt;
  }
  std::string python = "(";
  for (std::size_t at = 2; at < test.words.size(); ++at) {
    if (test[at] == "defined") {
      const bool has_brackets = test[at + 1] == "(";
      const std::optional<bool> defined = is_defined(test[at + (has_brackets ? 2 : 1)]);
      if (!defined) return std::nullopt;
      python += *defined ? "(1)" : "(0)";
      at += has_brackets ? 3 : 1;
    } else if ((test[at] == "&" || test[at] == "|") && test[at + 1] == test[at]) {
      python += test[++at] == "&" ? ")and(" : ")or(";
    } else {
      python += test[at] == "!" && test[at + 1] != "=" ? "not " : test[at];
    }
  }
  const std::optional<std::int64_t> value = whole_value(python + ")", macros_);
  return value ? std::optional{*value != 0} : std::nullopt;
}

}  // namespace gtune::spec
