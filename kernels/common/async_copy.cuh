// Copies from global to shared memory that take no registers, so that a thread can have any number in flight.
// Each has a host version; see intrinsics.cuh.
#pragma once

#include "kernels/common/intrinsics.cuh"

namespace gtune {

#ifdef __CUDACC__

/// Starts copying 4, 8 or 16 bytes to this offset in shared memory. Before sm_80 the copy is synchronous.
template <class Value>
GTUNE_DEVICE void start_copy(unsigned offset, const Value* from) {
#if __CUDA_ARCH__ >= 800
  if constexpr (sizeof(Value) == 16) {
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(shared_address(offset)),
                 "l"(__cvta_generic_to_global(from)));
  } else {
    asm volatile("cp.async.ca.shared.global [%0], [%1], %2;" ::"r"(shared_address(offset)),
                 "l"(__cvta_generic_to_global(from)), "n"(sizeof(Value)));
  }
#else
  store_shared(offset, load_whole<Value>(from));
#endif
}

/// Waits for this thread's copies. Other threads see them after a barrier.
GTUNE_DEVICE void await_copies() {
#if __CUDA_ARCH__ >= 800
  asm volatile("cp.async.wait_all;" ::: "memory");
#endif
}

#else  // host twins

template <class Value>
void start_copy(unsigned offset, const Value* from) {
  store_shared(offset, *from);
}
inline void await_copies() {}

#endif  // host twins

}  // namespace gtune
