#include "tuner/frontends/source/kernels.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "common/text.hpp"

namespace gtune::source {
namespace {

std::optional<std::int64_t> value_of_name(const TranslationUnit& unit, std::string_view name) {
  for (const Macro& macro : unit.macros()) {
    if (macro.name == name && macro.tokens.size() == 1) return as_number(macro.tokens.front());
  }
  for (const Cursor& variable : unit.variables()) {
    if (const auto value = variable.name() == name ? variable.constant() : std::nullopt)
      return static_cast<std::int64_t>(*value);
  }
  return as_number(name);
}

}  // namespace

bool is_kernel(const Cursor& function) { return function.has_child(CXCursor_CUDAGlobalAttr); }

Cursor body_of(const Cursor& function) {
  const std::vector<Cursor> parts = function.children();
  const auto body = std::ranges::find(parts, CXCursor_CompoundStmt, &Cursor::kind);
  return body != parts.end() ? *body : Cursor{};
}

std::vector<Word> head_of(const TranslationUnit& unit, const Cursor& function) {
  Range head = function.range();
  if (const Cursor body = body_of(function); body.exists())
    head.end = std::max(head.begin, body.range().begin);
  return scan(unit.text_of(head)).code;
}

std::vector<Cursor> parameters_of(const Cursor& function) {
  std::vector<Cursor> parameters = function.children();
  std::erase_if(parameters, [](const Cursor& child) { return child.kind() != CXCursor_ParmDecl; });
  return parameters;
}

Cursor target_of(const Cursor& reference) {
  const Cursor target = reference.referenced();
  if (target.kind() != CXCursor_OverloadedDeclRef) return target;
  return Cursor{clang_getOverloadedDecl(target.raw(), 0)};
}

Cursor callee_of(const Cursor& call) {
  const std::vector<Cursor> operands = call.operands();
  if (call.referenced().exists() || operands.empty()) return target_of(call);
  return target_of(operands.front().bare());
}

Cursor configuration_of(const Cursor& node) {
  if (node.kind() != CXCursor_CallExpr || !is_kernel(callee_of(node))) return {};
  const std::vector<Cursor> operands = node.operands();
  const auto is_configuration = [](const Cursor& operand) {
    return operand.kind() == CXCursor_CallExpr && callee_of(operand).name() == "__cudaPushCallConfiguration";
  };
  const auto found = std::ranges::find_if(operands, is_configuration);
  return found != operands.end() ? *found : Cursor{};
}

std::vector<Cursor> kernels_of(const TranslationUnit& unit) {
  std::vector<Cursor> kernels;
  for (const Cursor& function : unit.functions()) {
    if (is_kernel(function) && !function.pattern().exists()) kernels.push_back(function);
  }
  std::ranges::stable_partition(kernels,
                                [&](const Cursor& kernel) { return kernel.range().file == unit.file(); });
  return kernels;
}

std::vector<Cursor> template_parameters_of(const Cursor& function) {
  std::vector<Cursor> parameters = function.children();
  std::erase_if(parameters, [](const Cursor& child) {
    return child.kind() < CXCursor_TemplateTypeParameter || child.kind() > CXCursor_TemplateTemplateParameter;
  });
  return parameters;
}

std::string signature_of(const Cursor& function) {
  std::vector<std::string> types;
  for (const Cursor& parameter : function.arguments()) {
    const Type type = parameter.type();
    types.push_back(type.is_array()
                        ? (type.points_to_const() ? "const " : "") + type.target().spelling() + " *"
                        : type.spelling());
  }
  return fmt::format("{}", fmt::join(types, ", "));
}

std::optional<std::int64_t> most_threads_of(const TranslationUnit& unit, const Cursor& kernel) {
  const std::vector<Word> head = head_of(unit, kernel);
  const auto bounds = std::ranges::find(head, "__launch_bounds__", &Word::text);
  if (head.end() - bounds < 4 || (bounds[3].text != ")" && bounds[3].text != ",")) return std::nullopt;
  return value_of_name(unit, bounds[2].text);
}

bool has_fixed_cluster(const TranslationUnit& unit, const Cursor& kernel) {
  return std::ranges::count(head_of(unit, kernel), "__cluster_dims__", &Word::text) > 0;
}

}  // namespace gtune::source
