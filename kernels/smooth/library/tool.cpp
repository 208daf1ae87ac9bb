#include "kernels/library/tool.hpp"
#include "kernels/smooth/library/gtune_smooth.h"
#include "kernels/smooth/settings.hpp"

namespace gtune::library {

Tool tool() {
  return {1, smooth::round_settings(), [](const gtune_images& images, const Workload& workload) {
            const auto rounds = static_cast<int>(integer_or(workload.settings, "rounds", 0));
            const bool as_matlab = workload.settings.at("arithmetic") == Value{"matlab"};
            return GTUNE_BOUND_PLAN(gtune_smooth, &images, rounds,
                                    as_matlab ? GTUNE_ROUND_MATLAB : GTUNE_ROUND_NEAREST);
          }};
}

}  // namespace gtune::library
