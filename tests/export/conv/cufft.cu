#ifndef GTUNE_WITH_CUFFT
#define GTUNE_WITH_CUFFT
#endif
#include "conv_tuned.h"
#include "tests/export/conv/cufft_calls.hpp"

const exported::Cufft* exported::linked_cufft() {
  static const exported::Cufft kCufft{gtune::conv::cufft()};
  return &kCufft;
}
