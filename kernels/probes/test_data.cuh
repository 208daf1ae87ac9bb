// Makes and varies the inputs on which a user's kernel is checked.
#pragma once

#include "kernels/probes/array.cuh"

namespace gtune::probes {

/// Uniform over [0, 1).
GTUNE_DEVICE double random_at(unsigned long long seed, unsigned long long position) {
  unsigned long long bits = seed * 0xd1342543de82ef95ULL + (position + 1) * 0x9e3779b97f4a7c15ULL;
  bits = (bits ^ (bits >> 30U)) * 0xbf58476d1ce4e5b9ULL;
  bits = (bits ^ (bits >> 27U)) * 0x94d049bb133111ebULL;
  return static_cast<double>((bits ^ (bits >> 31U)) >> 40U) / (1U << 24U);
}

template <class Real>
__global__ void draw(Array to, Draw how) {
  for_each_index(to.count, [&](unsigned long long i) {
    const Real unit = random_at(how.seed, i);
    Real value = how.low + unit * (how.high - how.low);
    if (how.outlier_unit != 0 && random_at(~how.seed, i) < 1.0 / 1024)
      value = how.outlier_unit * (value < 0 ? 12 * value - 4 : 12 * value + 4);
    if (how.has_extremes && i == how.lowest_at) value = how.lowest;
    if (how.has_extremes && i == how.highest_at) value = how.highest;
    store(to, i, value);
  });
}

/// Integer values stay unchanged, because they may be indices or flags. So do tiny values, which may be the
/// bits of an integer.
template <class Real>
__global__ void nudge(Array array, Nudge how) {
  for_each_index(array.count, [&](unsigned long long i) {
    const Real value = load(array, i);
    if (!is_finite(value) || value == floor(value) || fabs(value) < 1e-30) return;
    const Real unit = random_at(how.seed, i);
    store(array, i, value * (how.factor + how.step * (unit < 0.5 ? unit - 1 : unit)));
    const Real moved = load(array, i);
    if (moved < how.low || moved >= how.high) store(array, i, value);
  });
}

}  // namespace gtune::probes
