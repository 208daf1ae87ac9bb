// A load for data that a kernel reads once. It has a host version; see intrinsics.cuh.
#pragma once

#include "kernels/common/intrinsics.cuh"

#ifdef __CUDACC__

namespace gtune {

/// Like load_whole, but it bypasses L1. It loads 16 bytes that nothing writes while the kernel runs. On an
/// H100 this made 2^20 sums of 64 floats 7% faster. Use it only for data larger than L2, because L2 may not
/// keep the data either.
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
