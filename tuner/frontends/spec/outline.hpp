// What a .cu file's words show of its kernels, with no compiler.
#pragma once

#include <map>
#include <optional>
#include <span>

#include "common/source_code.hpp"

namespace gtune::spec {

/// Of a parameter, a member or a variable.
struct Declaration {
  std::string type;  ///< Without qualifiers and namespaces, and with its template arguments.
  std::string name;
  bool is_pointer = false;
  bool is_const = false;
  std::string value;    ///< Its default.
  std::string extents;  ///< Of an array, multiplied.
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
  std::string type;  ///< The one that underlies it.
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

/// As text, with a space only between two names.
std::string joined(std::span<const Word> words);

/// The value of C++ that is made of integers and the outline's; absent for any other.
std::optional<std::int64_t> whole_value(const std::string& text, const Outline& outline);

/// Adds to `outline`, so that a file's headers can be outlined with it.
void add_outline(const Scan& scanned, Outline& outline);

}  // namespace gtune::spec
