// Finding, reading and writing pixels.
#pragma once

#include "kernels/common/pixels.cuh"
#include "kernels/conv/pass.hpp"

namespace gtune::conv {

/// A sink is called once with each finished pixel of the image, and returns what is stored. The functions
/// that take one never end a thread, so their caller may have barriers ahead of them and after them.
struct Unchanged {
  template <class Pixel>
  GTUNE_DEVICE Pixel operator()(Pixel pixel) const {
    return pixel;
  }
};

/// The number of sums in one vector of shared memory.
template <class Pixel>
constexpr int kVector = kVectorBytes / static_cast<int>(sizeof(Real<Pixel>));

/// Taps that are passed by value lie in the constant bank, as all kernel parameters do.
template <class Tap, int Capacity>
struct alignas(kVectorBytes) Taps {
  Tap at[Capacity];
};
/// These taps lie in global memory.
template <class Tap>
struct Taps<Tap, 0> {
  const Tap* at;
};

GTUNE_DEVICE int thread_x() { return static_cast<int>(threadIdx.x); }
GTUNE_DEVICE int thread_y() { return static_cast<int>(threadIdx.y); }
GTUNE_DEVICE int threads_x() { return static_cast<int>(blockDim.x); }
GTUNE_DEVICE int threads_y() { return static_cast<int>(blockDim.y); }
GTUNE_DEVICE int thread_in_block() { return thread_y() * threads_x() + thread_x(); }
GTUNE_DEVICE int threads_in_block() { return threads_x() * threads_y(); }
GTUNE_DEVICE int block_column() { return static_cast<int>(blockIdx.x); }
GTUNE_DEVICE int block_row(const Pass& pass) { return pass.first_block_row + static_cast<int>(blockIdx.y); }
GTUNE_DEVICE long long block_image(const Pass& pass) { return pass.first_image + blockIdx.z; }

/// Offsets are 64-bit: a batch, or one image, may pass 2^31 pixels.
template <class Pixel>
GTUNE_DEVICE Pixel* image_of_block(Pixel* batch, const Pass& pass) {
  return batch + static_cast<long long>(pass.width) * pass.height * block_image(pass);
}

template <class Pixel>
GTUNE_DEVICE Pixel* row_of(Pixel* image, int y, const Pass& pass) {
  return image + static_cast<long long>(y) * pass.width;
}

/// Whether every row starts on a vector of `Count` pixels.
template <int Count, class Pixel>
GTUNE_DEVICE bool is_aligned(const Pixel* batch, const Pass& pass) {
  return (reinterpret_cast<unsigned long long>(batch) / sizeof(Pixel) | pass.width) % Count == 0;
}

/// The row or column that the border puts at `i`, or a negative number for a zero border. `i` must lie less
/// than 2^16 outside the image.
GTUNE_DEVICE int source_of(int i, int size, Border border) {
  if (static_cast<unsigned>(i) < static_cast<unsigned>(size)) return i;
  if (border == Border::kZero) return -1;
  if (border == Border::kReplicate) return i < 0 ? 0 : size - 1;
  int beyond = i < 0 ? -1 - i : i - size;
  bool from_start = (i < 0) == (border == Border::kSymmetric);
  // Only an image smaller than a tile reaches this. Long division takes a tenth of the code of the compiler's
  // division.
  if (beyond >= size) {
    GTUNE_NO_UNROLL
    for (int bit = 15; bit >= 0; --bit) {
      if (beyond >> bit < size) continue;
      beyond -= size << bit;
      if (bit == 0 && border == Border::kSymmetric) from_start = !from_start;
    }
  }
  return from_start ? beyond : size - 1 - beyond;
}

/// `y` and `x` are results of source_of.
template <class Pixel>
GTUNE_DEVICE Pixel pixel_or_zero(const Pixel* image, int y, int x, const Pass& pass) {
  return (y | x) >= 0 ? row_of(image, y, pass)[x] : Pixel{};
}

template <class Pixel>
GTUNE_DEVICE Real<Pixel> value_at(const Pixel* image, int y, int x, const Pass& pass) {
  return to_real(pixel_or_zero(image, source_of(y, pass.height, pass.border),
                               source_of(x, pass.width, pass.border), pass));
}

template <int Count, class Pixel>
GTUNE_DEVICE Vector<Pixel, Count> load_pixels(const Pixel* from) {
  if constexpr (Count == 1) {
    return {{*from}};
  } else {
    return load_whole<Vector<Pixel, Count>>(from);
  }
}

template <int Count, class Pixel, class Sink>
GTUNE_DEVICE void store_vector(Pixel* to, const Real<Pixel>* sums, Sink& sink) {
  Vector<Pixel, Count> pixels;
  GTUNE_UNROLL
  for (int i = 0; i < Count; ++i) pixels.at[i] = sink(to_pixel<Pixel>(sums[i]));
  if constexpr (Count == 1) {
    *to = pixels.at[0];
  } else {
    store_whole(to, pixels);
  }
}

/// Writes those of `Count` sums for which the row has `room`, which is at least 1.
template <int Count, class Pixel, class Sink>
GTUNE_DEVICE void store_sums(Pixel* to, bool aligned, int room, const Real<Pixel>* sums, Sink& sink) {
  if (aligned) return store_vector<Count>(to, sums, sink);
  GTUNE_UNROLL
  for (int i = 0; i < Count; ++i) {
    if (i < room) store_vector<1>(to + i, sums + i, sink);
  }
}

/// Only a filter that fills the kernel's parameters is split into pieces.
template <class Tap, int Capacity>
constexpr bool kComesInPieces = Capacity * sizeof(Tap) == kLargeParameterBytes;

/// The partial sum that the launch for the previous piece left for this pixel.
template <class Sum>
GTUNE_DEVICE Sum earlier_sum(int y, int x, const Pass& pass) {
  if (pass.earlier_sums == nullptr) return 0;
  return row_of(image_of_block(static_cast<const Sum*>(pass.earlier_sums), pass), y, pass)[x];
}

template <class Sum>
GTUNE_DEVICE void keep_partial_sum(int y, int x, const Pass& pass, Sum sum) {
  row_of(image_of_block(static_cast<Sum*>(pass.partial_sums), pass), y, pass)[x] = sum;
}

}  // namespace gtune::conv
