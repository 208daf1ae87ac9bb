#pragma once

#include <cstdint>
#include <map>
#include <string_view>

#include "db/records/kernel_code.hpp"

namespace gtune {

struct InlinedLine {
  SourceLine innermost;
  SourceLine outermost;  ///< In the function that the others were inlined into.
};

/// The user's line from each offset in the cubin on. An intrinsic such as atomicAdd is an inlined function,
/// and gets the line that calls it. A damaged table gives the lines before the damage.
[[nodiscard]] std::map<std::uint64_t, InlinedLine> lines_of_cubin(std::string_view cubin);

}  // namespace gtune
