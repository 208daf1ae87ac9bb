#pragma once

#include "db/records/run.hpp"
#include "tuner/frontends/spec/spec_family.hpp"

namespace gtune {

struct SpecHeader {
  std::string text;
  std::vector<std::string> notes;  ///< What the user must know or do.
};

/// The tuned values of a user's kernel, as constants, macros and a `dispatch`. `winners` are runnable, and
/// were timed with their data on the GPU. With none, it holds the defaults. `checks` add to the winners' own.
/// `file` is the name by which the source would include it. Throws InputError.
SpecHeader spec_header(const spec::SpecFamily& family, const std::vector<Winner>& winners,
                       std::vector<SizeCheck> checks, const std::string& file);

}  // namespace gtune
