// The compiler's flags for a spec: its own, and those of the user's build.
#pragma once

#include "tuner/frontends/spec/spec.hpp"

namespace gtune::spec {

struct BuildFlags {
  std::string preamble;  ///< -D, -U and -include as source text, since nvcc passes its flags through a shell.
  std::vector<std::filesystem::path> includes;  ///< Absolute.
  std::vector<std::string> options;
};

/// Throws InputError.
BuildFlags build_flags(const Spec& spec, const std::filesystem::path& source);

}  // namespace gtune::spec
