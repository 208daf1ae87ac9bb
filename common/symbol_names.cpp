#include "common/symbol_names.hpp"

#include <algorithm>
#include <map>

#include "common/text.hpp"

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

std::vector<std::string_view> words_in(std::string_view name) { return split_at(name, "<>(){}[], *&#:"); }

bool is_among(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::count(words, word) > 0;
}

/// A library's kernel for every operation of some kind, such as PyTorch's elementwise ones, which wraps the
/// operation in several layers of templates. Empty for any other.
std::string operation_of_generic(const std::string& name, std::size_t most) {
  const std::size_t arguments = name.find('<');
  if (arguments == std::string::npos ||
      !contains_any(
          name.substr(0, arguments + 1),
          {"elementwise_", "::reduce_kernel<", "::multi_tensor_apply_kernel<", "::Kernel<", "::Kernel2<"}))
    return "";
  const std::string inner = unqualified(name.substr(arguments));
  std::vector<std::string_view> operations;
  std::vector<std::string_view> types;
  for (const std::string_view word : words_in(inner)) {
    const bool is_wrapping =
        std::isdigit(static_cast<unsigned char>(word.front())) != 0 || word.starts_with("gpu_kernel") ||
        contains_any(word, {"OffsetCalculator", "TensorIterator", "thCast", "thoutCast", "naryFunctor",
                            "TensorList", "ListFunctor"}) ||
        is_among(word, {"array", "char", "const", "int", "unsigned", "lambda", "operator", "Scalar",
                        "ReduceOp", "func_wrapper_t", "true", "false", "void", "ClampLimits", "auto"});
    auto& kind = is_among(word, {"float", "double", "Half", "BFloat16", "bool", "long", "complex"})
                     ? types
                     : operations;
    if (!is_wrapping && std::ranges::count(kind, word) == 0) kind.push_back(word);
  }
  if (operations.empty()) return "";
  operations.insert(operations.begin() + 1, types.begin(), types.end());
  std::string kept = unqualified(name.substr(0, arguments)) + '<' + std::string{operations.front()};
  for (const std::string_view word : std::span{operations}.subspan(1)) {
    if (kept.size() + word.size() + std::string_view{", , ...>"}.size() <= most)
      kept.append(", ").append(word);
  }
  return kept + ", ...>";
}

/// Template arguments shorter than this are mere numbers.
constexpr std::size_t kFewestTelling = 14;

}  // namespace

std::string short_name(std::string_view demangled, std::size_t most) {
  if (demangled.starts_with("void ")) demangled.remove_prefix(5);
  std::string name{without_parameters(demangled)};
  // cuBLAS writes its kernels' void in this way.
  constexpr std::string_view kEndOfType = ">::type ";
  if (const std::size_t end = name.find(kEndOfType);
      name.starts_with("std::enable_if<") && end != std::string::npos)
    name.erase(0, end + kEndOfType.size());
  constexpr std::string_view kAnonymous = "(anonymous namespace)::";
  for (std::size_t at = 0; (at = name.find(kAnonymous, at)) != std::string::npos;)
    name.erase(at, kAnonymous.size());
  if (std::string operation = most > 0 && name.size() > most ? operation_of_generic(name, most) : "";
      !operation.empty())
    return operation;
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

std::vector<std::string> distinct_names(const std::vector<std::string>& demangled, std::size_t most) {
  std::vector<std::string> names;
  std::map<std::string, std::vector<std::size_t>> sharing;
  for (const std::string& name : demangled)
    sharing[names.emplace_back(short_name(name, most))].push_back(&name - demangled.data());
  std::map<std::string, int> uses;
  for (const auto& [name, namesakes] : sharing) {
    for (const std::size_t own : namesakes.size() > 1 ? namesakes : std::vector<std::size_t>{}) {
      const std::vector<std::string_view> words = words_in(demangled[own]);
      const std::vector<std::string_view> others =
          words_in(demangled[namesakes[own == namesakes[0] ? 1 : 0]]);
      if (const auto word = std::ranges::mismatch(words, others).in1; word != words.end())
        names[own].append(" [").append(*word) += ']';
      if (const int use = ++uses[names[own]]; use > 1) names[own] += " #" + std::to_string(use);
    }
  }
  return names;
}

std::vector<std::string> parameters_of(std::string_view demangled) {
  std::vector<std::string> parameters;
  int depth = 0;
  for (const char character : demangled.substr(without_parameters(demangled).size())) {
    depth -= character == ')' || character == '>' ? 1 : 0;
    if ((character == '(' && depth == 0) || (character == ',' && depth == 1)) {
      parameters.emplace_back();
    } else if (depth > 0 && (character != ' ' || !parameters.back().empty())) {
      parameters.back() += character;
    }
    depth += character == '(' || character == '<' ? 1 : 0;
  }
  return parameters;
}

}  // namespace gtune
