#pragma once

#include <string>
#include <vector>

#include "db/records/run.hpp"
#include "kernels/family.hpp"

namespace gtune {

/// The self-contained header for a family's winners; a CPU's stand in its table only. The same winners give
/// the same text. Throws InputError for a winner whose configuration the family does not have.
std::string tuned_header(const Family& family, const std::vector<Winner>& winners);

/// The same for a folder that holds the family's sources: it includes them.
std::string winners_source(const Family& family, const std::vector<Winner>& winners);

}  // namespace gtune
