// For data that a kernel reads once. It has a host twin; see intrinsics.cuh.
#pragma once

#include "kernels/common/intrinsics.cuh"

#ifdef __CUDACC__

namespace gtune {

/// As load_whole, for 16 bytes that nothing writes while the kernel runs, and without taking room in L1. On
/// an H100 that made 2^20 sums of 64 floats 7% faster. It is for data that outgrows L2, which may not keep it
/// either.
template <class Value>
GTUNE_DEVICE Value load_once(const void* from) {
  unsigned words[4];
  static_assert(sizeof(Value) == sizeof words);
  asm volatile("ld.global.nc.L1::no_allocate.v4.b32 {%0, %1, %2, %3}, [%4];"
               : "=r"(words[0]), "=r"(words[1]), "=r"(words[2]), "=r"(words[3])
               : "l"(__cvta_generic_to_global(from)));
  Value value;
  memcpy(&value, words, sizeof value);
  return value;
}

}  // namespace gtune

#else  // host twins

namespace gtune {

template <class Value>
Value load_once(const void* from) {
  return load_whole<Value>(from);
}

}  // namespace gtune

#endif  // host twins
