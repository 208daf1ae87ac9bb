#include "tuner/frontends/source/cursor.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <climits>
#include <filesystem>
#include <memory>
#include <ranges>

namespace gtune::source {
namespace {

Range place_of(CXSourceLocation location, decltype(clang_getExpansionLocation) resolve) {
  CXFile file = nullptr;
  unsigned line = 0;
  unsigned offset = 0;
  resolve(location, &file, &line, nullptr, &offset);
  return {taken(clang_getFileName(file)), offset, offset, line};
}

}  // namespace

std::string Range::label() const {
  return fmt::format("{}:{}", std::filesystem::path{file}.filename().string(), line);
}

std::string taken(CXString text) {
  const char* const letters = clang_getCString(text);
  std::string copy = letters == nullptr ? "" : letters;
  clang_disposeString(text);
  return copy;
}

Range range_of(CXSourceRange range) {
  Range whole = place_of(clang_getRangeStart(range), clang_getExpansionLocation);
  whole.end = std::max(whole.begin, place_of(clang_getRangeEnd(range), clang_getFileLocation).end);
  return whole;
}

std::string Type::spelling() const {
  return kind() == CXType_Invalid ? "" : taken(clang_getTypeSpelling(clang_getUnqualifiedType(type_)));
}

bool Type::is_named(std::string_view name) const {
  for (Cursor alias{clang_getTypeDeclaration(written_)};
       alias.kind() == CXCursor_TypedefDecl || alias.kind() == CXCursor_TypeAliasDecl;
       alias = Cursor{clang_getTypeDeclaration(clang_getTypedefDeclUnderlyingType(alias.raw()))}) {
    if (alias.name() == name) return true;
  }
  return false;
}

bool Type::is_integer() const {
  return (kind() >= CXType_Bool && kind() <= CXType_Int128) || kind() == CXType_Enum;
}

bool Type::is_unsigned() const {
  const CXTypeKind plain = underlying().kind();
  return plain >= CXType_Bool && plain <= CXType_UInt128;
}

bool Type::is_real() const { return kind() >= CXType_Float && kind() <= CXType_LongDouble; }

bool Type::is_reference() const {
  return kind() == CXType_LValueReference || kind() == CXType_RValueReference;
}

bool Type::is_array() const {
  return kind() == CXType_ConstantArray || kind() == CXType_IncompleteArray || kind() == CXType_VariableArray;
}

std::int64_t Type::bytes() const {
  // libclang crashes if it is asked for the size of the placeholder types that it does not expose.
  if (kind() == CXType_Unexposed || kind() == CXType_Overload) return 0;
  return std::max<std::int64_t>(clang_Type_getSizeOf(type_), 0);
}

Type Type::target() const {
  return Type{is_array() ? clang_getArrayElementType(type_) : clang_getPointeeType(type_)};
}

std::int64_t Type::length() const { return std::max<std::int64_t>(clang_getArraySize(type_), 0); }

Type Type::underlying() const {
  return kind() == CXType_Enum ? Type{clang_getEnumDeclIntegerType(declaration().raw())} : *this;
}

Cursor Type::declaration() const { return Cursor{clang_getTypeDeclaration(type_)}; }

std::vector<Cursor> Type::fields() const {
  std::vector<Cursor> all;
  for (const Cursor& child : declaration().children()) {
    if (child.kind() == CXCursor_CXXBaseSpecifier)
      std::ranges::copy(child.type().fields(), std::back_inserter(all));
  }
  const auto add = [](CXCursor field, CXClientData to) {
    static_cast<std::vector<Cursor>*>(to)->emplace_back(field);
    return CXVisit_Continue;
  };
  clang_Type_visitFields(type_, add, &all);
  return all;
}

std::string Cursor::qualified_name() const {
  std::string whole = name();
  for (Cursor scope = parent(); scope.exists(); scope = scope.parent()) {
    if (scope.kind() == CXCursor_Namespace && clang_Cursor_isAnonymous(scope.raw()) == 0)
      whole.insert(0, scope.name() + "::");
  }
  return whole;
}

std::vector<Cursor> Cursor::children() const {
  std::vector<Cursor> all;
  const auto add = [](CXCursor child, CXCursor /*parent*/, CXClientData to) {
    static_cast<std::vector<Cursor>*>(to)->emplace_back(child);
    return CXChildVisit_Continue;
  };
  if (exists()) clang_visitChildren(cursor_, add, &all);
  return all;
}

std::vector<Cursor> Cursor::operands() const {
  std::vector<Cursor> all = children();
  std::erase_if(all, [](const Cursor& child) { return !child.is_expression(); });
  return all;
}

std::vector<Cursor> Cursor::arguments() const {
  std::vector<Cursor> all;
  for (int i = 0; i < clang_Cursor_getNumArguments(cursor_); ++i)
    all.emplace_back(clang_Cursor_getArgument(cursor_, static_cast<unsigned>(i)));
  return all;
}

bool Cursor::has_child(CXCursorKind wanted) const {
  return std::ranges::count(children(), wanted, &Cursor::kind) > 0;
}

void Cursor::for_each_descendant(const std::function<void(const Cursor&)>& visit) const {
  for (std::vector<Cursor> waiting = children(); !waiting.empty();) {
    const Cursor next = waiting.back();
    waiting.pop_back();
    visit(next);
    std::ranges::copy(next.children(), std::back_inserter(waiting));
  }
}

void Cursor::for_each_path(const std::function<void(std::span<const Cursor>)>& visit) const {
  std::vector<Cursor> path;
  for (std::vector<std::pair<Cursor, std::size_t>> waiting{{*this, 0}}; !waiting.empty();) {
    const auto [next, depth] = waiting.back();
    waiting.pop_back();
    path.resize(depth);
    path.push_back(next);
    if (depth > 0) visit(path);
    const std::vector<Cursor> below = next.children();
    for (const Cursor& child : below | std::views::reverse) waiting.emplace_back(child, depth + 1);
  }
}

bool Cursor::is_loop() const {
  return kind() == CXCursor_ForStmt || kind() == CXCursor_WhileStmt || kind() == CXCursor_DoStmt ||
         kind() == CXCursor_CXXForRangeStmt;
}

Range Cursor::name_place() const {
  return place_of(clang_getCursorLocation(cursor_), clang_getSpellingLocation);
}

Cursor Cursor::bare() const {
  if (kind() != CXCursor_UnexposedExpr && kind() != CXCursor_ParenExpr) return *this;
  const std::vector<Cursor> inner = operands();
  return inner.size() == 1 ? inner.front().bare() : *this;
}

Range Cursor::first_token() const {
  return place_of(clang_getRangeStart(clang_getCursorExtent(cursor_)), clang_getSpellingLocation);
}

bool Cursor::is_in_system_header() const {
  return clang_Location_isInSystemHeader(clang_getCursorLocation(cursor_)) != 0;
}

std::optional<double> Cursor::constant() const {
  const std::unique_ptr<void, decltype(&clang_EvalResult_dispose)> result{clang_Cursor_Evaluate(cursor_),
                                                                          clang_EvalResult_dispose};
  const CXEvalResultKind form = clang_EvalResult_getKind(result.get());
  if (form == CXEval_Float) return clang_EvalResult_getAsDouble(result.get());
  if (form != CXEval_Int) return std::nullopt;
  return clang_EvalResult_isUnsignedInt(result.get()) != 0
             ? static_cast<double>(clang_EvalResult_getAsUnsigned(result.get()))
             : static_cast<double>(clang_EvalResult_getAsLongLong(result.get()));
}

std::int64_t Cursor::offset_bytes() const { return clang_Cursor_getOffsetOfField(cursor_) / CHAR_BIT; }

}  // namespace gtune::source
