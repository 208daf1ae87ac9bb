// CUDA's keywords and built-in variables, for kernels that g++ compiles. Include this before any kernel.
#pragma once

#define __global__
#define __launch_bounds__(...)

namespace gtune::harness {

struct Index {
  unsigned x = 0;
  unsigned y = 0;
  unsigned z = 0;
};

}  // namespace gtune::harness

// NOLINTBEGIN(readability-identifier-naming)
inline gtune::harness::Index threadIdx;
inline gtune::harness::Index blockIdx;
inline gtune::harness::Index blockDim;
inline gtune::harness::Index gridDim;
// NOLINTEND(readability-identifier-naming)
