// The baseline kernels: each thread computes one pixel, for a filter of any size.
#pragma once

#include "kernels/conv/cuda/image.cuh"

namespace gtune::conv {

/// `value(i, j)` is what lies under tap (i, j).
template <class Sum, class Value>
GTUNE_DEVICE Sum add_window(Sum sum, const Sum* taps, const Pass& pass, const Value& value) {
  GTUNE_NO_UNROLL
  for (int i = 0; i < pass.filter_height; ++i, taps += tap_pitch(pass.filter_width)) {
    for (int j = 0; j < pass.filter_width; ++j) sum = multiply_add(taps[j], value(i, j), sum);
  }
  return sum;
}

template <class Pixel>
GTUNE_DEVICE void finish_pixel(Pixel* out, int y, int x, const Pass& pass, Real<Pixel> sum) {
  if (pass.partial_sums != nullptr) return keep_partial_sum(y, x, pass, sum);
  row_of(image_of_block(out, pass), y, pass)[x] = to_pixel<Pixel>(sum);
}

template <class Pixel>
GTUNE_DEVICE void convolve_pixel(const Pixel* in, Pixel* out, int y, int x, const Pass& pass,
                                 const Real<Pixel>* taps) {
  in = image_of_block(in, pass);
  const int left = x - pass.left;
  const int top = y - pass.top;
  auto sum = earlier_sum<Real<Pixel>>(y, x, pass);
  if (left >= 0 && top >= 0 && left + pass.filter_width <= pass.width &&
      top + pass.filter_height <= pass.height) {
    sum = add_window(sum, taps, pass,
                     [&](int i, int j) { return to_real((row_of(in, top + i, pass) + left)[j]); });
  } else {
    sum = add_window(sum, taps, pass, [&](int i, int j) { return value_at(in, top + i, left + j, pass); });
  }
  finish_pixel(out, y, x, pass, sum);
}

template <class Pixel>
GTUNE_DEVICE void convolve_own_pixel(const Pixel* in, Pixel* out, const Pass& pass, const Real<Pixel>* taps) {
  const int x = block_column() * threads_x() + thread_x();
  const int y = block_row(pass) * threads_y() + thread_y();
  if (x < pass.width && y < pass.height) convolve_pixel(in, out, y, x, pass, taps);
}

/// Reads pixels from global memory. Taps come from constant memory, or from global memory if Capacity is 0.
template <class Pixel, int Capacity>
__global__ void plain(const Pixel* __restrict__ in, Pixel* __restrict__ out, Pass pass,
                      const GTUNE_GRID_CONSTANT Taps<Real<Pixel>, Capacity> taps) {
  convolve_own_pixel(in, out, pass, taps.at);
}

/// Each block first copies the taps to shared memory.
template <class Pixel>
__global__ void shared_taps(const Pixel* __restrict__ in, Pixel* __restrict__ out, Pass pass,
                            Taps<Real<Pixel>, 0> taps) {
  auto* copy = shared_memory<Real<Pixel>>();
  const int count = tap_pitch(pass.filter_width) * pass.filter_height;
  for (int i = thread_in_block(); i < count; i += threads_in_block()) copy[i] = taps.at[i];
  sync_block();
  convolve_own_pixel(in, out, pass, copy);
}

/// Each block first copies its pixels and their halo to shared memory. Taps are in constant memory.
template <class Pixel, int Capacity>
__global__ void shared_tile(const Pixel* __restrict__ in, Pixel* __restrict__ out, Pass pass,
                            const GTUNE_GRID_CONSTANT Taps<Real<Pixel>, Capacity> taps) {
  auto* tile = shared_memory<Real<Pixel>>();
  const int pitch = threads_x() + pass.filter_width - 1;
  const int left = block_column() * threads_x();
  const int top = block_row(pass) * threads_y();
  in = image_of_block(in, pass);
  for (int i = thread_y(); i < threads_y() + pass.filter_height - 1; i += threads_y()) {
    for (int j = thread_x(); j < pitch; j += threads_x())
      tile[i * pitch + j] = value_at(in, top - pass.top + i, left - pass.left + j, pass);
  }
  sync_block();

  const int x = left + thread_x();
  const int y = top + thread_y();
  if (x >= pass.width || y >= pass.height) return;
  const auto* window = tile + thread_y() * pitch + thread_x();
  finish_pixel(out, y, x, pass,
               add_window(earlier_sum<Real<Pixel>>(y, x, pass), taps.at, pass,
                          [&](int i, int j) { return window[i * pitch + j]; }));
}

}  // namespace gtune::conv
