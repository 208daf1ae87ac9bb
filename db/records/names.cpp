#include "db/records/names.hpp"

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

}  // namespace

std::string short_name(std::string_view demangled, std::size_t most) {
  if (demangled.starts_with("void ")) demangled.remove_prefix(5);
  std::string name{without_parameters(demangled)};
  constexpr std::string_view kAnonymous = "(anonymous namespace)::";
  for (std::size_t at = 0; (at = name.find(kAnonymous, at)) != std::string::npos;)
    name.erase(at, kAnonymous.size());
  for (int deepest = 2; deepest >= 0 && name.size() > most; --deepest) name = to_depth(name, deepest);
  return name;
}

}  // namespace gtune
