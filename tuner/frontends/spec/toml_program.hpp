#pragma once

#include "tuner/frontends/spec/toml_fields.hpp"

namespace gtune::spec {

/// The keys that read_program reads.
std::vector<std::string> program_keys();

/// The spec's variables and buffers must have been read. A reference takes what it leaves out from the spec's
/// own program.
Program read_program(const Field& table, const Spec& spec);

/// `name` is a type's, or T, or a setting whose values are types.
Type type_called(const std::string& name, const Field& place, const Spec& spec);

}  // namespace gtune::spec
