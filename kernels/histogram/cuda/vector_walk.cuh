// A row of blocks goes through one image's bytes in vectors, wherever the image starts and ends.
#pragma once

#include "kernels/common/intrinsics.cuh"

namespace gtune::histogram {

/// Splits an image into a few unaligned pixels, aligned vectors of `Width` pixels, and a few remaining
/// pixels.
template <unsigned Width>
struct Split {
  GTUNE_DEVICE Split(const unsigned char* image, unsigned pixels)
      : head{smaller(-static_cast<unsigned>(reinterpret_cast<unsigned long long>(image)) % Width, pixels)},
        vectors{(pixels - head) / Width},
        loose{pixels - vectors * Width} {}

  /// The first block calls `take(place)` for each pixel outside the vectors. The block needs at least one
  /// warp.
  template <class Take>
  GTUNE_DEVICE void for_each_loose(const Take& take) const {
    if (blockIdx.x == 0 && threadIdx.x < loose)
      take(threadIdx.x + (threadIdx.x < head ? 0 : vectors * Width));
  }

  /// Calls `take(place, load(place))` for this thread's share of the vectors, with the next `Loads` loads in
  /// flight. `start()` is called once, while the first loads are in flight.
  template <unsigned Loads, class Load, class Start, class Take>
  GTUNE_DEVICE void for_each_vector(const Load& load, const Start& start, const Take& take) const {
    const unsigned stride = gridDim.x * blockDim.x;
    unsigned index = blockIdx.x * blockDim.x + threadIdx.x;
    decltype(load(0)) queue[Loads]{};
    GTUNE_UNROLL
    for (unsigned i = 0; i < Loads; ++i) {
      if (index + i * stride < vectors) queue[i] = load(place_of(index + i * stride));
    }
    start();
    GTUNE_NO_UNROLL
    while (true) {
      GTUNE_UNROLL
      for (auto& loaded : queue) {
        if (index >= vectors) return;
        const auto pixels = loaded;
        if (index + Loads * stride < vectors) loaded = load(place_of(index + Loads * stride));
        take(place_of(index), pixels);
        index += stride;
      }
    }
  }

  [[nodiscard]] GTUNE_DEVICE unsigned place_of(unsigned vector) const { return head + vector * Width; }

  unsigned head;
  unsigned vectors;
  unsigned loose;
};

}  // namespace gtune::histogram
