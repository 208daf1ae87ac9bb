// The kernels that a source defines, and what their declarations say.
#pragma once

#include "common/source_code.hpp"
#include "tuner/frontends/source/translation_unit.hpp"

namespace gtune::source {

bool is_kernel(const Cursor& function);

/// Does not exist for a prototype.
Cursor body_of(const Cursor& function);

/// The tokens before a function's body, with offsets from the function's start. libclang shows neither the
/// arguments of attributes, nor the attributes that clang does not know.
std::vector<Word> head_of(const TranslationUnit& unit, const Cursor& function);

/// Unlike `arguments`, this works for a template too.
std::vector<Cursor> parameters_of(const Cursor& function);

/// What a name refers to. In a template, the name of a function may stand for several, and this is the first.
Cursor target_of(const Cursor& reference);
Cursor callee_of(const Cursor& call);

/// The call whose arguments are those in <<<...>>>. Does not exist unless the node is such a launch.
Cursor configuration_of(const Cursor& node);

/// Kernels and kernel templates. Those of the file itself come before those of its headers.
std::vector<Cursor> kernels_of(const TranslationUnit& unit);

/// Of a function template.
std::vector<Cursor> template_parameters_of(const Cursor& function);

/// The parameter types as a caller would write them, as in "float *, int". They tell overloads apart.
std::string signature_of(const Cursor& function);

/// The first argument of __launch_bounds__, if it is a number, or a macro or a constant that is one.
std::optional<std::int64_t> most_threads_of(const TranslationUnit& unit, const Cursor& kernel);

/// Whether the kernel is declared with __cluster_dims__.
bool has_fixed_cluster(const TranslationUnit& unit, const Cursor& kernel);

}  // namespace gtune::source
