// What the tokens of a .cu file show about its kernels, without a compiler.
#pragma once

#include <map>
#include <optional>
#include <span>

#include "common/source_code.hpp"

namespace gtune::spec {

/// The declaration of a parameter, a member or a variable.
struct Declaration {
  std::string type;  ///< Without qualifiers and namespaces, and with its template arguments.
  std::string name;
  bool is_pointer = false;
  bool is_const = false;
  std::string value;    ///< Its default.
  std::string extents;  ///< The product of an array's extents.
};

struct KernelOutline {
  std::string name;  ///< With its namespaces.
  std::vector<Declaration> template_parameters;
  std::vector<Declaration> parameters;
  std::vector<Word> body;
};

struct StructOutline {
  std::vector<Declaration> template_parameters;
  std::vector<Declaration> members;
};

struct EnumOutline {
  std::string type;  ///< The underlying type.
  std::string first_value;
};

/// Points into the text that was scanned.
struct Outline {
  std::vector<KernelOutline> kernels;
  std::map<std::string, StructOutline> structs;
  std::map<std::string, EnumOutline> enums;
  std::vector<Declaration> constant_symbols;
  std::map<std::string, std::string> aliases;  ///< Of types, by typedef, using or #define.
  std::map<std::string, std::string> numbers;  ///< Macros and constants, with their values as written.
  std::vector<std::string> undefined;          ///< Names that #if tests and nothing defines.
};

/// Joins the tokens into text, with a space only between two names.
std::string joined(std::span<const Word> words);

/// Evaluates C++ that consists of integers and the outline's numbers. Returns nothing for any other text.
std::optional<std::int64_t> whole_value(const std::string& text, const Outline& outline);

/// Adds to `outline`, so that a file's headers can be outlined with it.
void add_outline(const Scan& scanned, Outline& outline);

}  // namespace gtune::spec
