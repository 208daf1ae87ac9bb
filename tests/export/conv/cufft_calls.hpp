// Include it after the exported header, which has its own copy of the runtime.
#pragma once

#include "tests/export/conv/plan.hpp"

struct exported::Cufft {
  gtune::runtime::Cufft calls;
};
