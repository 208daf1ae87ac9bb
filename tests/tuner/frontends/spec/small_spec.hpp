#pragma once

#include "tests/db/scratch.hpp"
#include "tuner/frontends/spec/spec_file.hpp"

namespace gtune::spec {

/// `more` begins on line 7.
inline Spec small_spec(const std::string& more, const std::string& arguments = "'out'") {
  return parse_spec("k.toml",
                    "source = 'k.cu'\nkernel = 'k'\nsizes = ['6x4']\ngrid = 1\nblock = 1\narguments = [" +
                        arguments + "]\n" + more + "\nbuffers.out.role = 'out'\n");
}

}  // namespace gtune::spec
