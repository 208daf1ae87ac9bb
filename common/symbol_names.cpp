#include "common/symbol_names.hpp"

#include <algorithm>

namespace gtune {
namespace {

std::string_view without_parameters(std::string_view name) {
  if (!name.ends_with(')')) return name;
  int depth = 0;
  for (std::size_t at = name.size(); at-- > 1;) {
    depth += name[at] == ')' ? 1 : name[at] == '(' ? -1 : 0;
    if (depth == 0) return name.substr(0, at);
  }
  return name;
}

std::string to_depth(std::string_view name, int deepest) {
  std::string kept;
  int depth = 0;
  for (const char character : name) {
    if (character == '>' && depth > 0) --depth;
    if (depth <= deepest) kept += character;
    if (character == '<' && depth++ == deepest) kept += "...";
  }
  return kept;
}

std::string unqualified(std::string_view name) {
  std::string kept;
  for (std::size_t at = 0; at < name.size(); ++at) {
    const std::size_t word = kept.find_last_of("<, (") + 1;
    const bool ends_scope =
        name.substr(at).starts_with("::") && kept.find_first_of(">)}", word) == std::string::npos;
    if (ends_scope) {
      kept.erase(word);
      ++at;
    } else {
      kept += name[at];
    }
  }
  return kept;
}

/// Template arguments shorter than this are mere numbers.
constexpr std::size_t kFewestTelling = 14;

}  // namespace

std::string short_name(std::string_view demangled, std::size_t most) {
  if (demangled.starts_with("void ")) demangled.remove_prefix(5);
  std::string name{without_parameters(demangled)};
  constexpr std::string_view kAnonymous = "(anonymous namespace)::";
  for (std::size_t at = 0; (at = name.find(kAnonymous, at)) != std::string::npos;)
    name.erase(at, kAnonymous.size());
  const std::size_t arguments = std::min(name.find('<'), name.size());
  if (name.size() > most) name = name.substr(0, arguments) + unqualified(name.substr(arguments));
  for (int deepest = 2; deepest > 0 && name.size() > most; --deepest) name = to_depth(name, deepest);
  if (name.size() <= most) return name;
  // For a library's generic kernel, the template arguments are more informative than the namespace.
  const std::string bare = unqualified(name);
  for (std::size_t cut = bare.size(); cut != std::string::npos && cut > bare.find('<');
       cut = bare.rfind(',', cut - 1)) {
    std::string kept = cut == bare.size() ? bare : bare.substr(0, cut) + ", ...>";
    if (kept.size() <= most && kept.size() > bare.find('<') + kFewestTelling) return kept;
  }
  return to_depth(name, 0);
}

}  // namespace gtune
