// The atomics, signals and votes with which threads and blocks build one result. Each has a host version; see
// intrinsics.cuh.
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

/// Returns 0 to the first caller and `callers` - 1 to the last, which resets the counter. It does not order
/// memory accesses.
GTUNE_DEVICE unsigned take_ticket(unsigned* counter, unsigned callers) {
  return atomicInc(counter, callers - 1);
}

/// A signal passes a word to another running block without a fence.
GTUNE_DEVICE void store_signal(unsigned* to, unsigned word) {
  asm volatile("st.relaxed.gpu.global.u32 [%0], %1;" ::"l"(__cvta_generic_to_global(to)), "r"(word)
               : "memory");
}
GTUNE_DEVICE void store_signal(unsigned long long* to, unsigned long long word) {
  asm volatile("st.relaxed.gpu.global.u64 [%0], %1;" ::"l"(__cvta_generic_to_global(to)), "l"(word)
               : "memory");
}

GTUNE_DEVICE unsigned load_signal(const unsigned* from) {
  unsigned word;
  asm volatile("ld.relaxed.gpu.global.u32 %0, [%1];"
               : "=r"(word)
               : "l"(__cvta_generic_to_global(from))
               : "memory");
  return word;
}
GTUNE_DEVICE unsigned long long load_signal(const unsigned long long* from) {
  unsigned long long word;
  asm volatile("ld.relaxed.gpu.global.u64 %0, [%1];"
               : "=l"(word)
               : "l"(__cvta_generic_to_global(from))
               : "memory");
  return word;
}

/// Spins until the word is not 0. The writer must have started, because a waiting block keeps its
/// multiprocessor.
template <class Word>
GTUNE_DEVICE Word await_signal(const Word* from) {
  Word word = 0;
  while (word == 0) word = load_signal(from);
  return word;
}

/// Whether the condition holds in any thread.
GTUNE_DEVICE bool any_in_warp(bool condition) { return __any_sync(~0U, condition) != 0; }
/// This is also a barrier.
GTUNE_DEVICE bool any_in_block(bool condition) { return __syncthreads_or(condition) != 0; }

}  // namespace gtune

#else  // host twins

#include <stdexcept>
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

template <class T>
T load_fresh(const T* from) {
  return *from;
}

inline unsigned take_ticket(unsigned* counter, unsigned callers) {
  return std::exchange(*counter, *counter >= callers - 1 ? 0 : *counter + 1);
}
inline bool arrives_last(unsigned* counter, unsigned expected) {
  return take_ticket(counter, expected) == expected - 1;
}

template <class Word>
void store_signal(Word* to, Word word) {
  *to = word;
}
template <class Word>
Word load_signal(const Word* from) {
  return *from;
}

/// Emulated blocks run one after another, so a writer that has started has also finished.
template <class Word>
Word await_signal(const Word* from) {
  if (*from == 0) throw std::logic_error{"a block waits for one that has not started"};
  return *from;
}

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
