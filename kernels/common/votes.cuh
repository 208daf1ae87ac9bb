// Tests whether a condition holds in any thread of a warp or a block. Each function has a host version; see
// intrinsics.cuh.
#pragma once

#include "kernels/common/intrinsics.cuh"

#ifdef __CUDACC__

namespace gtune {

GTUNE_DEVICE bool any_in_warp(bool condition) { return __any_sync(~0U, condition) != 0; }
/// This is also a barrier.
GTUNE_DEVICE bool any_in_block(bool condition) { return __syncthreads_or(condition) != 0; }

}  // namespace gtune

#else  // host twins

namespace gtune {

// Emulated warps run one at a time between barriers of the block, and so do emulated blocks.
template <void (&Barrier)()>
bool any_at_barrier(bool condition) {
  static bool any = false;
  any = false;
  Barrier();
  any = any || condition;
  Barrier();
  const bool result = any;
  Barrier();
  return result;
}

inline bool any_in_warp(bool condition) { return any_at_barrier<sync_warp>(condition); }
inline bool any_in_block(bool condition) { return any_at_barrier<sync_block>(condition); }

}  // namespace gtune

#endif  // host twins
