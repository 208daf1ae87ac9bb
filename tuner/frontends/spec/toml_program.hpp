#pragma once

#include "tuner/frontends/spec/toml_fields.hpp"

namespace gtune::spec {

/// The keys that read_program reads.
std::vector<std::string> program_keys();

/// The spec's variables and buffers must have been read. A reference inherits the keys that it omits from the
/// spec's main program.
Program read_program(const Field& table, const Spec& spec);

/// `name` is the name of a type, or T, or a setting whose values are types.
Type type_called(const std::string& name, const Field& place, const Spec& spec);

}  // namespace gtune::spec
