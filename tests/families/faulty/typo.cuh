// Does not compile, on purpose. No C++ file may include it.
#pragma once

#include "tests/families/faulty/add.cuh"

namespace gtune::faulty {

template <class Real>
__global__ void typo(const Real* in, Real* out, long long count, Real addend) {
  add_element(in, out, cuont, addend);
}

}  // namespace gtune::faulty
