// Lets a block pass a word to another running block without a fence. Each function has a host version; see
// intrinsics.cuh.
#pragma once

#include "kernels/common/intrinsics.cuh"

#ifdef __CUDACC__

namespace gtune {

/// Returns 0 to the first caller and `callers` - 1 to the last, which resets the counter. It does not order
/// memory accesses.
GTUNE_DEVICE unsigned take_ticket(unsigned* counter, unsigned callers) {
  return atomicInc(counter, callers - 1);
}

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

}  // namespace gtune

#else  // host twins

#include <stdexcept>
#include <utility>

namespace gtune {

inline unsigned take_ticket(unsigned* counter, unsigned callers) {
  return std::exchange(*counter, *counter >= callers - 1 ? 0 : *counter + 1);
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

}  // namespace gtune

#endif  // host twins
