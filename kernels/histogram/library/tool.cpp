#include "kernels/library/tool.hpp"
#include "kernels/histogram/library/gtune_histogram.h"
#include "kernels/histogram/problem.hpp"

namespace gtune::library {

Tool tool() {
  return {1,
          {},
          [](const gtune_images& images, const Workload& /*workload*/) {
            return GTUNE_BOUND_PLAN(gtune_histogram, &images);
          },
          [](const Workload& /*workload*/) {
            return BufferSpec{"counts", ElementType::kU32, histogram::kBins};
          }};
}

}  // namespace gtune::library
