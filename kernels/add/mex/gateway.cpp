#include "kernels/mex/gateway.hpp"
#include "kernels/add/library/gtune_add.h"

namespace {

using namespace gtune::mex;

Work work_in(const Arguments& in) {
  require_counts(in, 2, 2, "c = add_mex(a, b)");
  Work work;
  work.inputs = 2;
  work.create = [](const gtune_images& images) { return GTUNE_BOUND_PLAN(gtune_add, &images); };
  return work;
}

}  // namespace

void mexFunction(int nlhs, mxArray** plhs, int nrhs, const mxArray** prhs) {
  serve(nlhs, plhs, nrhs, prhs, work_in);
}
