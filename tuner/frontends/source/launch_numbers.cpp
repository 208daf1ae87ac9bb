#include "tuner/frontends/source/launch_numbers.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>

#include "tuner/frontends/source/kernels.hpp"

namespace gtune::source {
namespace {

bool is_dim3(const Cursor& expression) { return expression.type().spelling() == "dim3"; }

/// The length of the identifier or the number that begins the text.
std::size_t word_length(std::string_view text) {
  const auto is_part = [](unsigned char letter) {
    return std::isalnum(letter) != 0 || letter == '_' || letter == '\'';
  };
  return static_cast<std::size_t>(std::ranges::find_if_not(text, is_part) - text.begin());
}

}  // namespace

LaunchNumbers::LaunchNumbers(const TranslationUnit& unit, const Range& place) : unit_{unit} {
  const auto head_of = [&](const Range& launch) {
    const std::string_view text = unit.text_of(launch);
    return text.substr(0, text.rfind(">>>"));
  };
  for (const Cursor& function : unit.functions()) {
    if (function.range().holds(place)) function_ = function;
  }
  if (!function_.exists()) return;
  function_.for_each_descendant([&](const Cursor& node) {
    const Cursor configuration = configuration_of(node);
    if (!configuration.exists() || head_of(node.range()) != head_of(place)) return;
    configurations_.push_back(configuration);
    callees_.push_back(node.operands().front().bare());
  });
  find_own_variables();
}

void LaunchNumbers::find_own_variables() {
  std::vector<Cursor> roots = configurations_;
  roots.insert(roots.end(), callees_.begin(), callees_.end());
  const std::size_t launch_parts = roots.size();
  for (std::size_t i = 0; i < roots.size(); ++i) {
    Cursor{roots[i]}.for_each_descendant([&](const Cursor& node) {
      const Cursor variable = node.referenced();
      if (node.kind() == CXCursor_DeclRefExpr && variable.kind() == CXCursor_VarDecl &&
          function_.range().holds(variable.range()) && own_variables_.insert(variable).second)
        roots.push_back(variable);
    });
  }
  // A variable that something else uses is dropped, and so then is each that it is computed from.
  for (std::size_t count = 0; std::exchange(count, own_variables_.size()) != own_variables_.size();) {
    std::unordered_set<Cursor, Cursor::Hash> own_uses;
    for (std::size_t i = 0; i < roots.size(); ++i) {
      if (i < launch_parts || own_variables_.contains(roots[i]))
        roots[i].for_each_descendant([&](const Cursor& node) { own_uses.insert(node); });
    }
    std::set<Range> places;
    for (const Cursor& use : own_uses) places.insert(use.range());
    function_.for_each_descendant([&](const Cursor& node) {
      if (node.kind() == CXCursor_DeclRefExpr && !places.contains(node.range()))
        own_variables_.erase(node.referenced());
    });
  }
}

void LaunchNumbers::collect_side(const Cursor& dimensions, std::size_t axis,
                                 std::vector<WrittenNumber>& numbers) const {
  const std::vector<Cursor> parts =
      dimensions.kind() == CXCursor_CallExpr ? dimensions.arguments() : dimensions.operands();
  if (parts.size() == 1 && is_dim3(parts[0])) return collect(parts[0], axis, numbers);
  if (dimensions.referenced().kind() == CXCursor_Constructor && axis < parts.size())
    collect(parts[axis], axis, numbers);
}

void LaunchNumbers::collect(const Cursor& expression, std::size_t axis,
                            std::vector<WrittenNumber>& numbers) const {
  const Cursor node = expression.bare();
  const bool is_variable =
      node.kind() == CXCursor_DeclRefExpr && node.referenced().kind() == CXCursor_VarDecl;
  const Cursor initializer = is_variable ? node.referenced().initializer() : Cursor{};
  if (initializer.exists() && own_variables_.contains(node.referenced()))
    return collect(initializer, axis, numbers);
  if (is_dim3(node)) return collect_side(node, axis, numbers);

  // A literal may be the argument of a macro, whose whole use is then its range.
  Range place = node.range();
  if (node.kind() == CXCursor_IntegerLiteral && function_.range().holds(node.first_token())) {
    place = node.first_token();
    place.end = place.begin + word_length(unit_.text_from(place));
  }
  const std::string_view text = unit_.text_of(place);
  if (!text.empty() && word_length(text) == text.size() && node.type().is_integer()) {
    const std::optional<double> value = initializer.exists() ? initializer.constant() : node.constant();
    if (value && function_.range().holds(place))
      numbers.push_back({place, static_cast<std::int64_t>(*value)});
    return;
  }
  // The side of a block that the grid reads follows that block.
  if (node.kind() == CXCursor_MemberRefExpr) return;
  for (const Cursor& operand : node.operands()) collect(operand, axis, numbers);
}

std::vector<WrittenNumber> LaunchNumbers::in(Part part, std::size_t axis) const {
  std::vector<WrittenNumber> numbers;
  for (const Cursor& configuration : configurations_)
    collect(configuration.arguments().at(static_cast<std::size_t>(part)), axis, numbers);
  return numbers;
}

std::vector<std::pair<Range, std::vector<std::string>>> LaunchNumbers::sides_of(Part part) const {
  std::vector<std::pair<Range, std::vector<std::string>>> all;
  for (const Cursor& configuration : configurations_) {
    const Cursor whole = configuration.arguments().at(static_cast<std::size_t>(part));
    const std::string_view text = unit_.text_of(whole.range());
    bool is_integer = false;
    whole.for_each_descendant(
        [&](const Cursor& node) { is_integer |= node.type().is_integer() && node.range() == whole.range(); });
    const std::string operand =
        word_length(text) == text.size() ? std::string{text} : fmt::format("({})", text);
    all.emplace_back(whole.range(), is_integer ? std::vector{operand}
                                               : std::vector{operand + ".x", operand + ".y", operand + ".z"});
  }
  return all;
}

std::vector<WrittenNumber> LaunchNumbers::in_template_argument(std::size_t index) const {
  std::vector<WrittenNumber> numbers;
  for (const Cursor& callee : callees_) {
    if (const std::vector<Cursor> values = callee.operands(); index < values.size())
      collect(values[index], 0, numbers);
  }
  return numbers;
}

}  // namespace gtune::source
