// Keeps a compiler busy for minutes in little memory, on purpose. No C++ file may include it.
#pragma once

#include "tests/families/faulty/add.cuh"

namespace gtune::faulty {

GTUNE_ANYWHERE constexpr unsigned churn(unsigned state) {
  for (int step = 0; step < 100000; ++step) state = state * 1664525U + 1013904223U;
  return state;
}

/// 2^Levels evaluations, since the compiler limits the steps of each.
template <int Levels, unsigned Path = 0>
constexpr unsigned kChurned = kChurned<Levels - 1, 2 * Path> ^ kChurned<Levels - 1, 2 * Path + 1>;
template <unsigned Path>
constexpr unsigned kChurned<0, Path> = churn(Path);

template <class Real>
__global__ void slow_compile(const Real* in, Real* out, long long count, Real addend) {
  static_assert((kChurned<14> | 1U) != 0);
  add_element(in, out, count, addend);
}

}  // namespace gtune::faulty
