#pragma once

#include "kernels/common/atomics.cuh"
#include "kernels/probes/comparison.hpp"

namespace gtune::probes {

/// An unsigned short means a half here, so these types stand for the other 16-bit types.
struct Word16 {
  unsigned short bits;
};
struct Brain16 {
  unsigned short bits;
};

GTUNE_DEVICE double widened(Word16 value) { return value.bits; }
GTUNE_DEVICE double widened(Brain16 value) {
  const unsigned bits = static_cast<unsigned>(value.bits) << 16U;
  float wide = 0;
  memcpy(&wide, &bits, sizeof wide);
  return wide;
}
GTUNE_DEVICE double widened(signed char value) { return value; }
GTUNE_DEVICE double widened(short value) { return value; }
GTUNE_DEVICE double widened(int value) { return value; }
GTUNE_DEVICE double widened(long long value) { return static_cast<double>(value); }
GTUNE_DEVICE double widened(unsigned char value) { return value; }
GTUNE_DEVICE double widened(unsigned short half) { return half_to_float(half); }
GTUNE_DEVICE double widened(unsigned value) { return value; }
GTUNE_DEVICE double widened(unsigned long long value) { return static_cast<double>(value); }
GTUNE_DEVICE double widened(float value) { return value; }
GTUNE_DEVICE double widened(double value) { return value; }

/// A double cannot represent the lowest bits of a 64-bit integer.
template <class T>
GTUNE_DEVICE bool differ_in_last_bits(T /*a*/, T /*b*/) {
  return false;
}
GTUNE_DEVICE bool differ_in_last_bits(long long a, long long b) { return a != b; }
GTUNE_DEVICE bool differ_in_last_bits(unsigned long long a, unsigned long long b) { return a != b; }

/// Adds to `result` the elements that lie further than `tolerance` from `expected`, and the largest distance
/// from `exact`, which may be null. `first` is the index of actual[0] in the whole buffer.
template <class T>
__global__ void compare(const T* actual, const T* expected, const double* exact, unsigned long long count,
                        unsigned long long first, double tolerance, Comparison* result) {
  const unsigned long long stride = static_cast<unsigned long long>(gridDim.x) * blockDim.x;
  unsigned long long mismatches = 0;
  unsigned long long last_mismatch = 0;
  double error = 0;
  for (unsigned long long i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += stride) {
    const double value = widened(actual[i]);
    const double gap = exact != nullptr ? gap_between(value, exact[i]) : 0;
    const bool fairly_rounded = sizeof(T) == 1 && exact != nullptr && is_near_a_tie(gap, tolerance);
    if ((gap_between(value, widened(expected[i])) > tolerance && !fairly_rounded) ||
        (tolerance == 0 && differ_in_last_bits(actual[i], expected[i]))) {
      ++mismatches;
      last_mismatch = first + i;
    }
    if (gap > error) error = gap;
  }
  if (mismatches > 0) {
    atomic_add(&result->mismatches, mismatches);
    atomic_max(&result->last_mismatch, last_mismatch);
  }
  for (int step = 1; step < kWarpSize; step *= 2) {
    const double other = from_lane(error, static_cast<int>(threadIdx.x) ^ step);
    if (other > error) error = other;
  }
  if (threadIdx.x % kWarpSize == 0 && error > 0) atomic_max(&result->error_bits, bits_of(error));
}

}  // namespace gtune::probes
