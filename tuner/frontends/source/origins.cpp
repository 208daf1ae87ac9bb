#include "tuner/frontends/source/origins.hpp"

#include <algorithm>

#include "common/text.hpp"
#include "tuner/frontends/source/kernels.hpp"
#include "tuner/frontends/source/thread_layout.hpp"

namespace gtune::source {
namespace {

/// Whether `outer` is the same object as its operand, or a member of it.
bool is_part_of_operand(const Cursor& outer, const Cursor& operand) {
  return outer.kind() == CXCursor_ParenExpr ||
         (outer.kind() == CXCursor_MemberRefExpr && !operand.type().is_pointer()) ||
         outer.kind() == CXCursor_ConditionalOperator;
}

/// Whether another source may write this variable, or pass this parameter.
bool is_open_to_other_sources(const Cursor& variable) {
  const bool is_parameter = variable.kind() == CXCursor_ParmDecl;
  return clang_getCursorLinkage((is_parameter ? variable.parent() : variable).raw()) == CXLinkage_External &&
         (is_parameter || (variable.kind() == CXCursor_VarDecl && !variable.type().is_const()));
}

}  // namespace

void Origins::add(const Origins& more) {
  literals.insert(more.literals.begin(), more.literals.end());
  built_ins.insert(more.built_ins.begin(), more.built_ins.end());
  depends_on_input |= more.depends_on_input;
  has_choices |= more.has_choices;
}

OriginFinder::OriginFinder(const TranslationUnit& unit) : unit_{unit} {
  for (const Cursor& function : unit.functions()) {
    function.for_each_path([&](std::span<const Cursor> path) {
      const Cursor& node = path.back();
      if (node.kind() == CXCursor_CallExpr) note_call(node);
      if (node.kind() == CXCursor_DeclRefExpr && is_variable(node.referenced()) && !node.type().is_const())
        note_use(path);
    });
  }
}

/// Outside templates, clang puts a conversion around each variable that is only read.
void OriginFinder::note_use(std::span<const Cursor> path) {
  const Cursor variable = path.back().referenced();
  while (is_part_of_operand(path[path.size() - 2], path.back())) path = path.first(path.size() - 1);
  const Cursor& use = path.back();
  const Cursor& user = path[path.size() - 2];
  const std::vector<Cursor> operands = user.operands();
  const CXUnaryOperatorKind unary = user.unary_operator();
  const bool is_assigned = user.binary_operator() >= CXBinaryOperator_Assign &&
                           user.binary_operator() <= CXBinaryOperator_OrAssign &&
                           operands.front().range() == use.range();
  const bool is_passed =
      (user.kind() == CXCursor_CallExpr && callee_of(user).name() != "__cudaPushCallConfiguration" &&
       !is_kernel(callee_of(user))) ||
      (user.kind() == CXCursor_VarDecl && user.type().is_reference()) || user.kind() == CXCursor_GCCAsmStmt ||
      user.kind() == CXCursor_InitListExpr ||
      // Only a cast to a reference takes the variable itself.
      user.kind() == CXCursor_CStyleCastExpr ||
      (user.kind() >= CXCursor_CXXStaticCastExpr && user.kind() <= CXCursor_CXXConstCastExpr);
  const bool escapes = is_passed || unary == CXUnaryOperator_AddrOf ||
                       (use.kind() == CXCursor_MemberRefExpr && use.type().is_array());
  const auto is_branch_after_it = [&](const Cursor& outer) {
    return outer.kind() == CXCursor_IfStmt && !outer.range().holds(variable.range());
  };
  if (is_assigned && std::ranges::any_of(path, is_branch_after_it)) chosen_.insert(variable);
  if (is_assigned) values_[variable.name_place()].push_back(operands.back());
  if (is_assigned || escapes || (unary >= CXUnaryOperator_PostInc && unary <= CXUnaryOperator_PreDec))
    modified_.insert(variable);
}

void OriginFinder::note_call(const Cursor& call) {
  const Cursor callee = callee_of(call);
  const Cursor function = (callee.pattern().exists() ? callee.pattern() : callee).definition();
  if (!function.exists() || function.is_in_system_header() || call.operands().empty()) return;
  const auto pass = [&](const std::vector<Cursor>& parameters, const std::vector<Cursor>& arguments) {
    for (std::size_t i = 0; i < std::min(parameters.size(), arguments.size()); ++i)
      values_[parameters[i].name_place()].push_back(arguments[i]);
  };
  pass(parameters_of(function), call.arguments());
  std::vector<Cursor> numbers = template_parameters_of(function);
  std::erase_if(numbers, [](const Cursor& one) { return one.kind() != CXCursor_NonTypeTemplateParameter; });
  pass(numbers, call.operands().front().bare().operands());
}

std::optional<Literal> OriginFinder::literal_at(const Cursor& node) const {
  Literal literal{node.first_token(), static_cast<std::int64_t>(node.constant().value_or(0))};
  // A suffix such as the u of 256u is not part of the place, and so stays.
  const std::string_view text = unit_.text_from(literal.place);
  literal.place.end += std::min(text.find_first_not_of("0123456789"), text.size());
  if (as_number(unit_.text_of(literal.place)) != literal.value || text.starts_with("0x")) return std::nullopt;
  for (const Macro& macro : unit_.macros()) {
    if (!macro.body.holds(literal.place)) continue;
    const auto is_bracket = [](const std::string& token) { return token == "(" || token == ")"; };
    if (std::ranges::count_if(macro.tokens, std::not_fn(is_bracket)) != 1) return std::nullopt;
    literal.name = macro.name;
    literal.is_macro = true;
  }
  return literal;
}

void OriginFinder::follow(const Cursor& variable, Origins& origins, Cursors& seen) const {
  if (!seen.insert(variable).second) return;
  origins.depends_on_input |= is_open_to_other_sources(variable);
  origins.has_choices |= chosen_.contains(variable);
  const bool is_enumerator = variable.kind() == CXCursor_EnumConstantDecl;
  const Cursor first =
      is_enumerator && !variable.operands().empty() ? variable.operands()[0] : variable.initializer();
  if (first.bare().kind() == CXCursor_IntegerLiteral && !is_modified(variable)) {
    if (std::optional<Literal> literal = literal_at(first.bare())) {
      if (literal->name.empty()) literal->name = variable.name();
      origins.literals.insert(*literal);
    }
    return;
  }
  const auto assigned = values_.find(variable.name_place());
  // A modified variable may count the rounds of a loop, or be assigned only under a condition.
  origins.depends_on_input |=
      is_modified(variable) || (!first.exists() && !is_enumerator && assigned == values_.end());
  if (first.exists()) collect(first, origins, seen);
  if (assigned == values_.end()) return;
  // Which of several calls is made depends on the input.
  origins.depends_on_input |= assigned->second.size() > 1;
  for (const Cursor& value : assigned->second) collect(value, origins, seen);
}

void OriginFinder::collect(const Cursor& node, Origins& origins, Cursors& seen) const {
  const Cursor target = node.referenced();
  if (const std::string built_in = built_in_named_by(node); !built_in.empty()) {
    origins.built_ins.insert(built_in);
  } else if (node.kind() == CXCursor_IntegerLiteral) {
    if (const std::optional<Literal> literal = literal_at(node)) origins.literals.insert(*literal);
  } else if (node.kind() == CXCursor_ArraySubscriptExpr || node.unary_operator() == CXUnaryOperator_Deref) {
    origins.depends_on_input = true;
  } else if (node.kind() == CXCursor_DeclRefExpr &&
             (is_variable(target) || target.kind() == CXCursor_EnumConstantDecl ||
              target.kind() == CXCursor_NonTypeTemplateParameter)) {
    follow(target, origins, seen);
  } else if (node.kind() != CXCursor_UnaryExpr) {
    const std::vector<Cursor> operands = node.operands();
    if (node.kind() == CXCursor_MemberRefExpr && operands.size() == 1 &&
        !built_in_named_by(operands[0].bare()).empty())
      origins.built_ins.insert(operands[0].bare().name() + "." + node.name());
    origins.has_choices |=
        node.kind() == CXCursor_ConditionalOperator ||
        (node.kind() == CXCursor_CallExpr && (node.name() == "min" || node.name() == "max"));
    origins.depends_on_input |= node.kind() == CXCursor_CXXThisExpr ||
                                (node.kind() == CXCursor_MemberRefExpr && operands.empty()) ||
                                (node.kind() == CXCursor_CallExpr && node.type().spelling() != "dim3") ||
                                (node.kind() == CXCursor_CallExpr && target.kind() == CXCursor_FunctionDecl);
    for (const Cursor& operand : operands) collect(operand, origins, seen);
  }
}

Origins OriginFinder::of(const Cursor& expression) const {
  Origins origins;
  Cursors seen;
  collect(expression, origins, seen);
  return origins;
}

}  // namespace gtune::source
