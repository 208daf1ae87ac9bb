#include "kernels/library/tool.hpp"
#include "kernels/reduce/from_records.hpp"
#include "kernels/reduce/library/gtune_reduce.h"

namespace gtune::library {

Tool tool() {
  return {1, reduce::op_settings(),
          [](const gtune_images& images, const Workload& workload) {
            const auto op = static_cast<gtune_op>(reduce::problem_of(workload).op);
            return GTUNE_BOUND_PLAN(gtune_reduce, &images, op, reduce::is_deterministic(workload) ? 1 : 0);
          },
          [](const Workload& workload) {
            return BufferSpec{"result", reduce::result_type(workload), 1};
          }};
}

}  // namespace gtune::library
