// What overlap-save does around cuFFT's transforms. The taps are real, so the real and the imaginary part of
// an array can each hold a tile. The grid's x runs over an array, its y over arrays, and its z over images.
#pragma once

#include "kernels/conv/cuda/image.cuh"

namespace gtune::conv {

template <class Pixel>
using Complex = Vector<Real<Pixel>, 2>;

/// The first pixel that a tile gives. Tiles past the last one start at the image's height.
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

template <class Cell>
GTUNE_DEVICE Cell* array_of_block(Cell* arrays, const FftTiling& tiling) {
  return arrays + (static_cast<long long>(blockIdx.z) * tiling.arrays_per_image + blockIdx.y) *
                      tiling.tile_width * tiling.tile_height;
}

GTUNE_DEVICE int cell_of_thread(int i) {
  return (block_column() * kFftCellsPerThread + i) * kFftThreads + thread_x();
}

template <class Pixel>
__global__ void fft_gather(const Pixel* __restrict__ in, Complex<Pixel>* __restrict__ arrays, Pass pass,
                           FftTiling tiling) {
  in = image_of_block(in, pass);
  const Corner corners[] = {corner_of(0, pass, tiling), corner_of(1, pass, tiling)};
  Pixel pixels[kFftCellsPerThread][2] = {};
  GTUNE_UNROLL
  for (int i = 0; i < kFftCellsPerThread; ++i) {
    const int y = cell_of_thread(i) / tiling.tile_width - pass.top;
    const int x = cell_of_thread(i) % tiling.tile_width - pass.left;
    GTUNE_UNROLL
    for (int part = 0; part < 2; ++part) {
      if (corners[part].y == pass.height) continue;
      pixels[i][part] = pixel_or_zero(in, source_of(corners[part].y + y, pass.height, pass.border),
                                      source_of(corners[part].x + x, pass.width, pass.border), pass);
    }
  }
  GTUNE_UNROLL
  for (int i = 0; i < kFftCellsPerThread; ++i) {
    if (cell_of_thread(i) >= tiling.tile_width * tiling.tile_height) return;
    store_whole(array_of_block(arrays, tiling) + cell_of_thread(i),
                Complex<Pixel>{{to_real(pixels[i][0]), to_real(pixels[i][1])}});
  }
}

/// By the conjugate of the flipped filter's spectrum, which leaves the valid sums in a tile's top left.
template <class Sum>
__global__ void fft_multiply(const Complex<Sum>* __restrict__ spectrum, Complex<Sum>* __restrict__ arrays,
                             FftTiling tiling) {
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
}

/// `nudge` is added to bytes, so that a tie that the transforms left a little low still rounds up.
template <class Pixel>
__global__ void fft_scatter(const Complex<Pixel>* __restrict__ arrays, Pixel* __restrict__ out, Pass pass,
                            FftTiling tiling, float nudge) {
  out = image_of_block(out, pass);
  arrays = array_of_block(arrays, tiling);
  const Corner corners[] = {corner_of(0, pass, tiling), corner_of(1, pass, tiling)};
  Complex<Pixel> sums[kFftCellsPerThread];
  GTUNE_UNROLL
  for (int i = 0; i < kFftCellsPerThread; ++i)
    sums[i] = arrays[smaller(cell_of_thread(i), tiling.tile_width * tiling.tile_height - 1)];
  GTUNE_UNROLL
  for (int i = 0; i < kFftCellsPerThread; ++i) {
    const int y = cell_of_thread(i) / tiling.tile_width;
    const int x = cell_of_thread(i) % tiling.tile_width;
    if (y > tiling.tile_height - pass.filter_height || x > tiling.tile_width - pass.filter_width) continue;
    GTUNE_UNROLL
    for (int part = 0; part < 2; ++part) {
      if (corners[part].y + y >= pass.height || corners[part].x + x >= pass.width) continue;
      row_of(out, corners[part].y + y, pass)[corners[part].x + x] =
          to_pixel<Pixel>(sizeof(Pixel) == 1 ? sums[i].at[part] + nudge : sums[i].at[part]);
    }
  }
}

}  // namespace gtune::conv
