// The steps of overlap-save that surround cuFFT's transforms. The taps are real, so the real part and the
// imaginary part of an array can each hold a tile. The grid's x covers one array, its y the arrays, and its z
// the images.
#pragma once

#include "kernels/conv/cuda/fft_accuracy.cuh"
#include "kernels/conv/cuda/plain.cuh"

namespace gtune::conv {

template <class Pixel>
using Complex = Vector<Real<Pixel>, 2>;

/// The first output pixel of a tile. Tiles past the last one start at the image's height.
struct Corner {
  int x;
  int y;
};

GTUNE_DEVICE Corner corner_of(int part, const Pass& pass, const FftTiling& tiling) {
  const long long tile = 2 * (tiling.first_array + blockIdx.y) + part;
  const long long row = tile / tiling.across;
  return {
      static_cast<int>(tile - row * tiling.across) * (tiling.tile_width - pass.filter_width + 1),
      static_cast<int>(smaller<long long>(row * (tiling.tile_height - pass.filter_height + 1), pass.height))};
}

GTUNE_DEVICE int cell_of_thread(int i) {
  return (block_column() * kFftCellsPerThread + i) * kFftThreads + thread_x();
}

/// When gathering and scattering, a thread handles this cell of a tile and the three below it.
GTUNE_DEVICE Corner first_cell_of_thread(const FftTiling& tiling) {
  const int thread = block_column() * kFftThreads + thread_x();
  return {thread % tiling.tile_width, thread / tiling.tile_width * kFftCellsPerThread};
}

GTUNE_DEVICE int warp_in_array() { return (block_column() * kFftThreads + thread_x()) / kWarpSize; }
GTUNE_DEVICE int warps_in_array() { return static_cast<int>(gridDim.x) * (kFftThreads / kWarpSize); }

/// The index, among all arrays of the launch, of one array of this block's image.
GTUNE_DEVICE long long index_of_array(unsigned array, const FftTiling& tiling) {
  return static_cast<long long>(blockIdx.z) * tiling.arrays_per_image + array;
}

template <class Cell>
GTUNE_DEVICE Cell* array_of_block(Cell* arrays, const FftTiling& tiling) {
  return arrays + index_of_array(blockIdx.y, tiling) * tiling.tile_width * tiling.tile_height;
}

template <class Pixel>
__global__ void fft_gather(const Pixel* __restrict__ in, Complex<Pixel>* __restrict__ arrays, Pass pass,
                           FftTiling tiling, PixelRange* ranges) {
  in = image_of_block(in, pass);
  const Corner cell = first_cell_of_thread(tiling);
  Pixel pixels[kFftCellsPerThread][2] = {};
  bool in_image[2] = {};
  GTUNE_UNROLL
  for (int part = 0; part < 2; ++part) {
    const Corner corner = corner_of(part, pass, tiling);
    if (corner.y == pass.height) continue;
    const int x = source_of(corner.x + cell.x - pass.left, pass.width, pass.border);
    GTUNE_UNROLL
    for (int i = 0; i < kFftCellsPerThread; ++i) {
      if (cell.y + i >= tiling.tile_height) continue;
      const int y = source_of(corner.y + cell.y + i - pass.top, pass.height, pass.border);
      pixels[i][part] = pixel_or_zero(in, y, x, pass);
      in_image[part] |= (y | x) >= 0;
    }
  }
  unsigned largest[2] = {};
  GTUNE_UNROLL
  for (int i = 0; i < kFftCellsPerThread; ++i) {
    const Complex<Pixel> value{{to_real(pixels[i][0]), to_real(pixels[i][1])}};
    if (cell.y + i < tiling.tile_height)
      store_whole(array_of_block(arrays, tiling) + ((cell.y + i) * tiling.tile_width + cell.x), value);
    GTUNE_UNROLL
    for (int part = 0; part < 2; ++part) largest[part] = ~smaller(~largest[part], ~key_of(value.at[part]));
  }
  if (sizeof(Pixel) == 1 || ranges == nullptr) return;
  const PixelRange range = range_of_warp(largest, in_image);
  if (thread_x() % kWarpSize == 0)
    ranges[index_of_array(blockIdx.y, tiling) * warps_in_array() + warp_in_array()] = range;
}

/// The warps of an image's first array find the limits of all its arrays, because those warps start first.
template <class Sum>
GTUNE_DEVICE void find_limits(const FftTiling& tiling, const FftChecks& checks) {
  if (checks.ranges == nullptr || blockIdx.y != 0) return;
  GTUNE_NO_UNROLL
  for (int array = warp_in_array(); array < tiling.arrays_per_image; array += warps_in_array()) {
    const long long index = index_of_array(array, tiling);
    const auto limits =
        limits_of(checks.ranges + index * warps_in_array(), warps_in_array(), static_cast<Sum>(checks.gain));
    if (thread_x() % kWarpSize == 0) static_cast<Limits<Sum>*>(checks.limits)[index] = limits;
  }
}

/// Multiplies by the conjugate of the flipped filter's spectrum, which leaves the valid sums in the top left
/// of a tile.
template <class Sum>
__global__ void fft_multiply(const Complex<Sum>* __restrict__ spectrum, Complex<Sum>* __restrict__ arrays,
                             FftTiling tiling, FftChecks checks) {
  arrays = array_of_block(arrays, tiling);
  const int cells = tiling.tile_width * tiling.tile_height;
  Complex<Sum> products[kFftCellsPerThread];
  GTUNE_UNROLL
  for (int i = 0; i < kFftCellsPerThread; ++i) {
    const auto a = arrays[smaller(cell_of_thread(i), cells - 1)];
    const auto b = spectrum[smaller(cell_of_thread(i), cells - 1)];
    products[i] = {{a.at[0] * b.at[0] + a.at[1] * b.at[1], a.at[1] * b.at[0] - a.at[0] * b.at[1]}};
  }
  GTUNE_UNROLL
  for (int i = 0; i < kFftCellsPerThread; ++i) {
    if (cell_of_thread(i) < cells) store_whole(arrays + cell_of_thread(i), products[i]);
  }
  find_limits<Sum>(tiling, checks);
}

/// Bit 2 * i + part of `cells` stands for the thread's cell i in that tile.
template <class Pixel>
GTUNE_DEVICE void sum_directly(unsigned cells, const Pixel* in, Pixel* out, const Pass& pass,
                               const FftTiling& tiling, const FftChecks& checks) {
  const Corner cell = first_cell_of_thread(tiling);
  GTUNE_NO_UNROLL
  for (int bit = 0; cells >> bit != 0; ++bit) {
    if ((cells >> bit & 1U) == 0) continue;
    const Corner corner = corner_of(bit % 2, pass, tiling);
    convolve_pixel(in, out, corner.y + cell.y + bit / 2, corner.x + cell.x, pass,
                   static_cast<const Real<Pixel>*>(checks.taps));
  }
}

/// `nudge` is added to bytes, so that a tie that the transforms left a little low still rounds up.
template <class Pixel>
__global__ void fft_scatter(const Complex<Pixel>* __restrict__ arrays, const Pixel* __restrict__ in,
                            Pixel* __restrict__ out, Pass pass, FftTiling tiling, FftChecks checks,
                            float nudge) {
  using Sum = Real<Pixel>;
  constexpr bool kIsByte = sizeof(Pixel) == 1;
  const Corner cell = first_cell_of_thread(tiling);
  if (cell.y > tiling.tile_height - pass.filter_height || cell.x > tiling.tile_width - pass.filter_width)
    return;
  arrays = array_of_block(arrays, tiling);
  Complex<Pixel> sums[kFftCellsPerThread];
  GTUNE_UNROLL
  for (int i = 0; i < kFftCellsPerThread; ++i)
    sums[i] = arrays[smaller(cell.y + i, tiling.tile_height - 1) * tiling.tile_width + cell.x];
  Limits<Sum> limits{};
  if (!kIsByte) limits = static_cast<const Limits<Sum>*>(checks.limits)[index_of_array(blockIdx.y, tiling)];

  const Corner corners[] = {corner_of(0, pass, tiling), corner_of(1, pass, tiling)};
  unsigned inaccurate = 0;
  GTUNE_UNROLL
  for (int i = 0; i < kFftCellsPerThread; ++i) {
    GTUNE_UNROLL
    for (int part = 0; part < 2; ++part) {
      const int y = corners[part].y + cell.y + i;
      const int x = corners[part].x + cell.x;
      if (cell.y + i > tiling.tile_height - pass.filter_height || y >= pass.height || x >= pass.width)
        continue;
      const Sum size = magnitude(sums[i].at[part]);
      const Sum sum = kIsByte ? sums[i].at[part] + nudge : size < limits.zero_below ? 0 : sums[i].at[part];
      row_of(image_of_block(out, pass), y, pass)[x] = to_pixel<Pixel>(sum);
      if (!(size >= limits.sum_directly_below && size <= kLargestFinite<Sum>))
        inaccurate |= 1U << (2 * i + part);
    }
  }
  if (!kIsByte && inaccurate != 0) sum_directly(inaccurate, in, out, pass, tiling, checks);
}

}  // namespace gtune::conv
