// Atomic operations with which blocks build one result. Each has a host version; see intrinsics.cuh.
#pragma once

#include "kernels/common/intrinsics.cuh"

#ifdef __CUDACC__

namespace gtune {

/// Each of these returns the previous value.
template <class T>
GTUNE_DEVICE T atomic_add(T* to, T value) {
  return atomicAdd(to, value);
}
template <class T>
GTUNE_DEVICE T atomic_max(T* to, T value) {
  return atomicMax(to, value);
}

/// Adds to the word at this byte offset in shared memory.
GTUNE_DEVICE void add_to_shared(unsigned offset, unsigned value) {
  asm volatile("red.shared.add.u32 [%0], %1;" ::"r"(shared_address(offset)), "r"(value) : "memory");
}

/// Counts one of `expected` arrivals, and returns whether it was the last, which resets the counter to 0. The
/// last thread sees what the others wrote before they arrived, and so does its block after a barrier.
GTUNE_DEVICE bool arrives_last(unsigned* counter, unsigned expected) {
  unsigned before = 0;
  asm volatile("atom.acq_rel.gpu.global.inc.u32 %0, [%1], %2;"
               : "=r"(before)
               : "l"(__cvta_generic_to_global(counter)), "r"(expected - 1)
               : "memory");
  return before == expected - 1;
}

/// Reads past L1, which may hold an older copy of what another block wrote.
template <class T>
GTUNE_DEVICE T load_fresh(const T* from) {
  return __ldcg(from);
}

}  // namespace gtune

#else  // host twins

#include <utility>

namespace gtune {

// Emulated threads take turns, so ordinary updates are atomic.
template <class T>
T atomic_add(T* to, T value) {
  return std::exchange(*to, *to + value);
}
template <class T>
T atomic_max(T* to, T value) {
  return std::exchange(*to, std::max(*to, value));
}

inline void add_to_shared(unsigned offset, unsigned value) {
  store_shared(offset, load_shared<unsigned>(offset) + value);
}

inline bool arrives_last(unsigned* counter, unsigned expected) {
  return std::exchange(*counter, *counter >= expected - 1 ? 0 : *counter + 1) == expected - 1;
}

template <class T>
T load_fresh(const T* from) {
  return *from;
}

}  // namespace gtune

#endif  // host twins
