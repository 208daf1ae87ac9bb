#include "kernels/library/tool.hpp"
#include "kernels/add/library/gtune_add.h"

namespace gtune::library {

Tool tool() {
  return {2, {}, [](const gtune_images& images, const Workload& /*workload*/) {
            return GTUNE_BOUND_PLAN(gtune_add, &images);
          }};
}

}  // namespace gtune::library
