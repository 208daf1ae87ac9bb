#include "kernels/mex/gateway.hpp"
#include "kernels/smooth/library/gtune_smooth.h"

namespace {

using namespace gtune::mex;

Work work_in(const Arguments& in) {
  require_counts(in, 1, 3, "out = smooth_mex(image, rounds, arithmetic)");
  const int rounds = in.size() > 1 ? whole_number_in(in[1], "rounds") : 10;
  const gtune_rounding rounding =
      in.size() > 2 ? choice_in(in[2], "the arithmetic", {"rounded", "matlab"}) : GTUNE_ROUND_NEAREST;
  Work work;
  work.settings = {1.0 * rounds, 1.0 * rounding};
  work.create = [=](const gtune_images& images) {
    return GTUNE_BOUND_PLAN(gtune_smooth, &images, rounds, rounding);
  };
  return work;
}

}  // namespace

void mexFunction(int nlhs, mxArray** plhs, int nrhs, const mxArray** prhs) {
  serve(nlhs, plhs, nrhs, prhs, work_in);
}
