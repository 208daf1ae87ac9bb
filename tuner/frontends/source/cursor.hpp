// The nodes and types of clang's syntax tree. They are valid while their TranslationUnit lives.
#pragma once

#include <clang-c/Index.h>

#include <compare>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace gtune::source {

/// Bytes of a file's text, as the compiler read it.
struct Range {
  std::string file;
  std::size_t begin = 0;
  std::size_t end = 0;
  unsigned line = 0;

  [[nodiscard]] bool holds(const Range& inner) const {
    return file == inner.file && begin <= inner.begin && inner.end <= end;
  }
  /// "file.cu:3", without the folder.
  [[nodiscard]] std::string label() const;
  auto operator<=>(const Range&) const = default;
};

/// Copies the string and frees it.
std::string taken(CXString text);

/// A range that begins or ends inside a macro is widened to the use of that macro.
Range range_of(CXSourceRange range);

class Cursor;

/// Every method but `is_named` looks through typedefs.
class Type {
 public:
  explicit Type(CXType type) : written_{type}, type_{clang_getCanonicalType(type)} {}

  [[nodiscard]] CXTypeKind kind() const { return type_.kind; }
  /// Without the outermost qualifiers.
  [[nodiscard]] std::string spelling() const;
  /// Whether the type is written as this typedef, or as an alias of it.
  [[nodiscard]] bool is_named(std::string_view name) const;

  /// True for bool and enums too.
  [[nodiscard]] bool is_integer() const;
  [[nodiscard]] bool is_unsigned() const;
  [[nodiscard]] bool is_real() const;
  [[nodiscard]] bool is_number() const { return is_integer() || is_real(); }
  [[nodiscard]] bool is_pointer() const { return kind() == CXType_Pointer; }
  [[nodiscard]] bool is_reference() const;
  /// libclang also reports a parameter that is written as an array as one, though it is a pointer.
  [[nodiscard]] bool is_array() const;
  [[nodiscard]] bool is_record() const { return kind() == CXType_Record; }
  [[nodiscard]] bool is_const() const { return clang_isConstQualifiedType(type_) != 0; }
  /// Whether nothing can be written through this pointer, reference or array.
  [[nodiscard]] bool points_to_const() const { return (is_array() && is_const()) || target().is_const(); }

  /// Zero for an incomplete type.
  [[nodiscard]] std::int64_t bytes() const;
  [[nodiscard]] std::int64_t alignment() const { return clang_Type_getAlignOf(type_); }
  /// Invalid unless this is an instance of a template whose first argument is a type.
  [[nodiscard]] Type first_template_argument() const {
    return Type{clang_Type_getTemplateArgumentAsType(type_, 0)};
  }
  /// What a pointer or a reference refers to, or an array's element.
  [[nodiscard]] Type target() const;
  /// Zero unless this is an array of a fixed length.
  [[nodiscard]] std::int64_t length() const;
  /// An enum's underlying type. Any other type stays as it is.
  [[nodiscard]] Type underlying() const;
  [[nodiscard]] Cursor declaration() const;
  /// Those of base classes come first.
  [[nodiscard]] std::vector<Cursor> fields() const;

 private:
  CXType written_;
  CXType type_;
};

class Cursor {
 public:
  Cursor() = default;
  explicit Cursor(CXCursor cursor) : cursor_{cursor} {}

  [[nodiscard]] CXCursor raw() const { return cursor_; }
  [[nodiscard]] CXCursorKind kind() const { return cursor_.kind; }
  [[nodiscard]] bool exists() const { return clang_isInvalid(kind()) == 0; }
  [[nodiscard]] bool is_expression() const { return clang_isExpression(kind()) != 0; }
  [[nodiscard]] std::string name() const { return taken(clang_getCursorSpelling(cursor_)); }
  /// With its namespaces, except unnamed ones.
  [[nodiscard]] std::string qualified_name() const;
  [[nodiscard]] Type type() const { return Type{clang_getCursorType(cursor_)}; }
  [[nodiscard]] Type result_type() const { return Type{clang_getCursorResultType(cursor_)}; }

  [[nodiscard]] Cursor referenced() const { return Cursor{clang_getCursorReferenced(cursor_)}; }
  [[nodiscard]] Cursor definition() const { return Cursor{clang_getCursorDefinition(cursor_)}; }
  [[nodiscard]] Cursor parent() const { return Cursor{clang_getCursorSemanticParent(cursor_)}; }
  /// The template that this declaration instantiates.
  [[nodiscard]] Cursor pattern() const { return Cursor{clang_getSpecializedCursorTemplate(cursor_)}; }
  [[nodiscard]] Cursor initializer() const { return Cursor{clang_Cursor_getVarDeclInitializer(cursor_)}; }

  [[nodiscard]] std::vector<Cursor> children() const;
  /// The children that are expressions.
  [[nodiscard]] std::vector<Cursor> operands() const;
  /// The arguments of a call, or the parameters of a function.
  [[nodiscard]] std::vector<Cursor> arguments() const;
  [[nodiscard]] bool has_child(CXCursorKind wanted) const;
  void for_each_descendant(const std::function<void(const Cursor&)>& visit) const;
  /// In source order. `visit` gets the nodes from this one down to the descendant, which is the last.
  void for_each_path(const std::function<void(std::span<const Cursor>)>& visit) const;
  /// The expression inside any parentheses and implicit conversions.
  [[nodiscard]] Cursor bare() const;

  [[nodiscard]] CXBinaryOperatorKind binary_operator() const {
    return clang_getCursorBinaryOperatorKind(cursor_);
  }
  [[nodiscard]] CXUnaryOperatorKind unary_operator() const {
    return clang_getCursorUnaryOperatorKind(cursor_);
  }
  [[nodiscard]] bool is_loop() const;

  /// Where a declaration's name is written. The range is empty.
  [[nodiscard]] Range name_place() const;
  [[nodiscard]] Range range() const { return range_of(clang_getCursorExtent(cursor_)); }
  /// Where the first token is written, which may be in the body of a macro. The range is empty.
  [[nodiscard]] Range first_token() const;
  [[nodiscard]] bool is_in_system_header() const;

  /// The value of a constant expression.
  [[nodiscard]] std::optional<double> constant() const;
  /// Of a field, from the start of its struct.
  [[nodiscard]] std::int64_t offset_bytes() const;

  bool operator==(const Cursor& other) const { return clang_equalCursors(cursor_, other.cursor_) != 0; }
  struct Hash {
    std::size_t operator()(const Cursor& cursor) const { return clang_hashCursor(cursor.raw()); }
  };

 private:
  CXCursor cursor_ = clang_getNullCursor();
};

inline bool is_variable(const Cursor& declaration) {
  return declaration.kind() == CXCursor_VarDecl || declaration.kind() == CXCursor_ParmDecl;
}

}  // namespace gtune::source
