#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "profiler/capture/spool/spool.hpp"

namespace gtune {

struct CallSites {
  std::vector<std::string> names{""};   ///< As "blur at video.cu:42", each once. 0 is none.
  std::vector<std::uint32_t> of_stack;  ///< Into `names`.
};

/// Names the user's innermost function on each stack, where the files have symbols. `labels` tell the
/// kernels, for each of which nvcc writes a host function of the same name.
[[nodiscard]] CallSites name_call_sites(const std::vector<CallStack>& stacks,
                                        const std::vector<EventLabel>& labels);

}  // namespace gtune
