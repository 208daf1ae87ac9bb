// Reduces pixels to a thread's state, and those states to a warp's and a block's. The kernel for small images
// needs nothing more.
#pragma once

#include "kernels/reduce/cuda/rules.cuh"

namespace gtune::reduce {

/// One of `of` threads that work together.
struct Turn {
  unsigned index;
  unsigned of;
};

template <class Rule>
GTUNE_DEVICE typename Rule::State fold_pixels(typename Rule::State state, const typename Rule::Pixel* pixels,
                                              unsigned count, Turn turn) {
  GTUNE_NO_UNROLL
  for (unsigned i = turn.index; i < count; i += turn.of)
    state = Rule::combine(state, Rule::of_pixel(pixels[i]));
  return state;
}

enum class Access : unsigned char { kPixels, kVectors, kStreaming };

template <Access By, class Pixel>
GTUNE_DEVICE Unit load_unit(const Pixel* pixels) {
  if constexpr (By == Access::kStreaming) {
    return load_once<Unit>(pixels);
  } else if constexpr (By == Access::kVectors) {
    return load_whole<Unit>(pixels);
  } else {
    Pixels<Pixel> unit;
    GTUNE_UNROLL
    for (unsigned i = 0; i < kVectorBytes / kBytes<Pixel>; ++i) unit.at[i] = pixels[i];
    return with_bits_of<Unit>(unit);
  }
}

template <class Rule>
GTUNE_DEVICE Unit neutral_unit() {
  Pixels<typename Rule::Pixel> unit;
  GTUNE_UNROLL
  for (auto& pixel : unit.at) pixel = Rule::kNeutral;
  return with_bits_of<Unit>(unit);
}

/// Vectors past the end count as neutral values. With branches around them, the first load would wait for a
/// ticket.
template <class Rule, int Loads, Access By>
GTUNE_DEVICE typename Rule::State fold_units(const typename Rule::Pixel* pixels, unsigned units, Turn turn) {
  using Pixel = typename Rule::Pixel;
  constexpr unsigned long long kWidth = kVectorBytes / sizeof(Pixel);
  typename Rule::State state = 0;
  GTUNE_NO_UNROLL
  for (unsigned first = turn.index; first < units; first += Loads * turn.of) {
    const Pixel* mine = pixels + first * kWidth;
    const unsigned left = units - first;
    Unit loaded[Loads];
    GTUNE_UNROLL
    for (int i = 0; i < Loads; ++i) {
      loaded[i] = neutral_unit<Rule>();
      if (i * turn.of < left) loaded[i] = load_unit<By>(mine + i * turn.of * kWidth);
    }
    GTUNE_UNROLL
    for (const Unit& unit : loaded) state = Rule::combine(state, Rule::of_unit(unit));
  }
  return state;
}

/// Reduces a thread's part of a run of pixels. If the order matters, vectors are counted from the run's start
/// regardless of its alignment, so that the address cannot change the result.
/// @tparam Loads      Vectors in flight at once.
/// @tparam Streaming  See load_once.
template <class Rule, int Loads, bool Streaming>
GTUNE_DEVICE typename Rule::State fold_run(const typename Rule::Pixel* pixels, unsigned count, Turn turn,
                                           bool on_vectors) {
  constexpr unsigned kPixelBytes = kBytes<typename Rule::Pixel>;
  constexpr unsigned kWidth = kVectorBytes / kPixelBytes;
  constexpr Access kWhole = Streaming ? Access::kStreaming : Access::kVectors;
  const auto to_boundary =
      static_cast<unsigned>(0 - reinterpret_cast<unsigned long long>(pixels)) % kVectorBytes;
  const unsigned head = Rule::kAnyOrder ? smaller(to_boundary / kPixelBytes, count) : 0;
  const unsigned units = (count - head) / kWidth;
  const unsigned tail = head + units * kWidth;

  typename Rule::State state =
      Rule::kAnyOrder || on_vectors
          ? fold_units<Rule, Loads, kWhole>(pixels + head, units, turn)
          : fold_units<Rule, smaller(Loads, 2), Access::kPixels>(pixels, units, turn);
  state = fold_pixels<Rule>(state, pixels, head, turn);
  return fold_pixels<Rule>(state, pixels + tail, count - tail, turn);
}

/// Every lane gets the total of its group of `lanes`, which is a power of two.
template <class Rule>
GTUNE_DEVICE typename Rule::State fold_lanes(typename Rule::State state, unsigned lanes) {
  GTUNE_UNROLL
  for (unsigned gap = 1; gap < kWarpSize; gap *= 2) {
    if (gap < lanes) state = Rule::combine(state, from_lane(state, static_cast<int>(threadIdx.x ^ gap)));
  }
  return state;
}

/// The first half of a block's reduction. It ends with a barrier.
template <class Rule>
GTUNE_DEVICE void share_warp_totals(typename Rule::State state, unsigned shared_at) {
  const unsigned slot = shared_at + threadIdx.x / kWarpSize * kBytes<typename Rule::State>;
  state = fold_lanes<Rule>(state, kWarpSize);
  if (threadIdx.x % kWarpSize == 0) store_shared(slot, state);
  sync_block();
}

/// The second half, which any thread may call. Reading all the warps' totals is faster than shuffles.
template <class Rule, int Block>
GTUNE_DEVICE typename Rule::State block_total(unsigned shared_at) {
  using State = typename Rule::State;
  constexpr int kWarps = Block / kWarpSize;
  State totals[kWarps];
  GTUNE_UNROLL
  for (int i = 0; i < kWarps; ++i) totals[i] = load_shared<State>(shared_at + i * kBytes<State>);
  return fold_pairwise<Rule, kWarps>(totals);
}

/// Each group of 1 to 32 lanes reduces a whole small image, with no shared memory and no scratch.
template <class Rule, int Loads, int Streaming>
__global__ void __launch_bounds__(1024, 1)
    groups(const typename Rule::Pixel* in, typename Rule::Result* out, Groups split) {
  const unsigned lanes = 1U << split.lane_bits;
  const unsigned image = (blockIdx.x * blockDim.x + threadIdx.x) >> split.lane_bits;
  const Turn turn{threadIdx.x & (lanes - 1), lanes};
  typename Rule::State state = 0;
  if (image < split.images)
    state = fold_run<Rule, Loads, Streaming != 0>(in + 1ULL * image * split.length, split.length, turn,
                                                  split.on_vectors);
  state = fold_lanes<Rule>(state, lanes);
  if (image < split.images && turn.index == 0) out[image] = Rule::result_of(state);
}

}  // namespace gtune::reduce
