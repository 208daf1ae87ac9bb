#include "tuner/frontends/source/thread_layout.hpp"

#include <algorithm>
#include <array>
#include <regex>
#include <unordered_map>
#include <unordered_set>

#include "tuner/frontends/source/kernels.hpp"

namespace gtune::source {
namespace {

/// Evaluates a function's integer arithmetic for one thread, under two ways of dividing the same threads into
/// blocks. The function is free of the block's shape if nothing else gets a value that differs between them.
class ShapeTest {
 public:
  bool passes(const Cursor& function) {
    value_of(function);
    return passes_;
  }

 private:
  using Values = std::array<std::uint64_t, 2>;

  /// For anything that does not depend on the shape. No arithmetic makes two of them equal by chance.
  static Values arbitrary(const Cursor& node) {
    constexpr std::uint64_t kMixer = 0x9e3779b97f4a7c15;
    const std::uint64_t value = (Cursor::Hash{}(node) + 1) * kMixer;
    return {value, value};
  }

  static Values of_built_in(const std::string& name, char axis) {
    // Each axis has other numbers, so that a mix of axes does not pass.
    const std::uint64_t scale = axis == 'x' ? 1009 : axis == 'y' ? 2003 : 2997;
    Values values{scale + 4, 3 * scale};
    const std::uint64_t threads = 5 * values[0] * values[1];
    const std::uint64_t place = threads / 7 + 11;
    for (std::uint64_t& side : values)
      side = name == "threadIdx"  ? place % side
             : name == "blockIdx" ? place / side
             : name == "gridDim"  ? threads / side
                                  : side;
    return values;
  }

  static bool passes_value_on(const Cursor& node) {
    constexpr std::int64_t kIndexBytes = 4;
    const bool converts = node.kind() == CXCursor_UnexposedExpr || node.kind() == CXCursor_ParenExpr ||
                          node.kind() == CXCursor_CStyleCastExpr ||
                          node.kind() == CXCursor_CXXStaticCastExpr ||
                          node.kind() == CXCursor_CXXFunctionalCastExpr;
    return converts && node.type().is_integer() && node.type().bytes() >= kIndexBytes;
  }

  std::optional<Values> arithmetic(const Cursor& node) {
    const bool is_product =
        node.kind() == CXCursor_CallExpr && (node.name() == "__mul24" || node.name() == "__umul24");
    const CXBinaryOperatorKind operation = is_product ? CXBinaryOperator_Mul : node.binary_operator();
    if (!node.type().is_integer() || (operation != CXBinaryOperator_Add &&
                                      operation != CXBinaryOperator_Sub && operation != CXBinaryOperator_Mul))
      return std::nullopt;
    const std::vector<Cursor> operands = is_product ? node.arguments() : node.operands();
    Values result = value_of(operands.at(0));
    const Values right = value_of(operands.at(1));
    for (std::size_t i = 0; i < result.size(); ++i) {
      result.at(i) = operation == CXBinaryOperator_Add   ? result.at(i) + right.at(i)
                     : operation == CXBinaryOperator_Sub ? result.at(i) - right.at(i)
                                                         : result.at(i) * right.at(i);
    }
    return result;
  }

  Values value_of(const Cursor& node) {
    const std::vector<Cursor> operands = node.operands();
    if (node.kind() == CXCursor_MemberRefExpr && operands.size() == 1 && node.name().size() == 1) {
      if (const std::string name = built_in_named_by(operands[0].bare()); !name.empty())
        return of_built_in(name, node.name()[0]);
    }
    passes_ &= built_in_named_by(node).empty();
    if (node.kind() == CXCursor_DeclRefExpr)
      return variables_.try_emplace(node.referenced(), arbitrary(node.referenced())).first->second;
    if (node.kind() == CXCursor_IntegerLiteral) {
      const auto value = static_cast<std::uint64_t>(node.constant().value_or(0));
      return {value, value};
    }
    if (passes_value_on(node) && operands.size() == 1) return value_of(operands[0]);
    if (const std::optional<Values> result = arithmetic(node)) return *result;
    if (node.kind() == CXCursor_VarDecl && node.type().is_integer() && node.initializer().exists()) {
      // A variable that is the same under both may be assigned later. An assignment to any other one fails.
      if (const Values first = value_of(node.initializer()); first[0] != first[1]) variables_[node] = first;
      return arbitrary(node);
    }
    for (const Cursor& child : node.children()) {
      const Values values = value_of(child);
      passes_ &= values[0] == values[1];
    }
    return arbitrary(node);
  }

  std::unordered_map<Cursor, Values, Cursor::Hash> variables_;
  bool passes_ = true;
};

class LayoutReader {
 public:
  explicit LayoutReader(const TranslationUnit& unit) : unit_{unit} {}

  void read(const Cursor& function) {
    if (!entered_.insert(function).second) return;
    if (!function.is_in_system_header() && body_of(function).exists()) add_as_written(function);
    layout.reads_only_global_indices &= ShapeTest{}.passes(function);
    function.for_each_descendant([&](const Cursor& node) {
      const std::string built_in = built_in_named_by(node);
      layout.callee_reads_block_index |=
          !is_kernel(function) && (built_in == "blockIdx" || built_in == "gridDim");
      layout.has_return |= is_kernel(function) && node.kind() == CXCursor_ReturnStmt;
      const Cursor variable = node.kind() == CXCursor_DeclRefExpr ? node.referenced() : node;
      if (variable.kind() == CXCursor_VarDecl && variable.has_child(CXCursor_CUDASharedAttr))
        layout.has_shared_memory = layout.threads_cooperate = true;
      if (node.kind() == CXCursor_GCCAsmStmt) read_assembly(node);
      if (node.kind() == CXCursor_CallExpr) read_call(node);
      if (node.is_expression() && node.type().is_record()) read_hidden_code(node.type().declaration());
    });
  }

  ThreadLayout layout;

 private:
  void add_as_written(const Cursor& function) {
    const Cursor written = function.pattern().exists() ? function.pattern().definition() : function;
    if (std::ranges::count(layout.functions, written.range(), &Cursor::range) == 0)
      layout.functions.push_back(written);
    for (const Error& error : unit_.errors()) layout.is_understood &= !written.range().holds(error.place);
  }

  void read_assembly(const Cursor& statement) {
    static const std::regex kOfThreads{
        R"(%(n?tid|n?ctaid|lane|warp|n?cluster)|\b(m?bar|barrier|shfl|vote|match|redux|exit|w?g?mma|ldmatrix))"};
    const std::string text{unit_.text_of(statement.range())};
    layout.is_understood &= !std::regex_search(text, kOfThreads);
  }

  void read_call(const Cursor& call) {
    const std::vector<Cursor> parts = call.children();
    const Cursor target =
        call.referenced().exists() || parts.empty() ? call.referenced() : parts.front().bare().referenced();
    // In a template, a name stands for all its overloads, and `T(x)` is a conversion.
    if (target.kind() == CXCursor_OverloadedDeclRef) {
      for (unsigned i = 0; i < clang_getNumOverloadedDecls(target.raw()); ++i)
        read_callee(Cursor{clang_getOverloadedDecl(target.raw(), i)});
    } else if (call.referenced().exists() || (!parts.empty() && parts.front().kind() != CXCursor_TypeRef)) {
      read_callee(target);
    }
  }

  /// No call shows the code that initialises an object's members, or that destroys it.
  void read_hidden_code(const Cursor& record) {
    if (record.is_in_system_header() || !entered_.insert(record).second) return;
    for (const Cursor& member : record.children()) {
      if (member.kind() == CXCursor_FieldDecl || member.kind() == CXCursor_Destructor)
        read(member.definition());
      const bool is_part = member.kind() == CXCursor_FieldDecl || member.kind() == CXCursor_CXXBaseSpecifier;
      if (is_part && member.type().is_record()) read_hidden_code(member.type().declaration());
    }
  }

  void read_callee(const Cursor& callee) {
    static const std::regex kOfBlock{
        R"(^(__(sync|shfl|ballot|any|all|reduce|match|activemask|nvvm_(bar|shfl|vote))|(cooperative_groups|cub|nvcuda)::))"};
    static const std::regex kOfGrid{R"(__threadfence($|_system)|this_(grid|cluster))"};
    const std::string name = callee.qualified_name();
    const bool is_collective = std::regex_search(name, kOfBlock);
    layout.threads_cooperate |= is_collective;
    layout.blocks_cooperate |= std::regex_search(name, kOfGrid);
    // These read the block's index through assembly or built-in functions.
    layout.callee_reads_block_index |= is_collective && callee.name() == "group_index";
    if (is_collective) return;

    const Cursor definition = callee.definition();
    const bool has_body = clang_isDeclaration(definition.kind()) != 0 && body_of(definition).exists();
    if (has_body) read(definition);
    const bool is_built_in = callee.exists() && (callee.is_in_system_header() || name.starts_with("__"));
    layout.is_understood &= (has_body || is_built_in || clang_CXXMethod_isDefaulted(callee.raw()) != 0) &&
                            clang_CXXMethod_isVirtual(callee.raw()) == 0;
  }

  const TranslationUnit& unit_;
  std::unordered_set<Cursor, Cursor::Hash> entered_;
};

}  // namespace

std::string built_in_named_by(const Cursor& node) {
  const bool is_built_in =
      node.kind() == CXCursor_DeclRefExpr && node.type().declaration().name().starts_with("__cuda_builtin_");
  return is_built_in ? node.name() : "";
}

ThreadLayout layout_of(const TranslationUnit& unit, const Cursor& kernel,
                       const std::vector<Cursor>& instances) {
  LayoutReader reader{unit};
  for (const Cursor& instance : instances.empty() ? std::vector{kernel} : instances) {
    // Clang leaves an instance with errors without a body.
    reader.layout.is_understood &= body_of(instance).exists();
    reader.read(body_of(instance).exists() ? instance : kernel);
  }
  return reader.layout;
}

}  // namespace gtune::source
