// What the host tells the kernels. Both compilers see this file.
#pragma once

#include "kernels/common/portable.hpp"

namespace gtune::conv {

/// What lies outside the image: nothing, the edge pixel, the other side, or a mirror image that repeats the
/// edge pixel. These are padarray's 0, 'replicate', 'circular' and 'symmetric'.
enum class Border : unsigned char { kZero, kReplicate, kWrap, kSymmetric };

/// One launch: out(y, x) is the sum of tap(i, j) * in(y - top + i, x - left + j). Its taps are the flipped
/// filter, or a piece of it.
struct Pass {
  int width;
  int height;
  Border border;
  int filter_width;
  int filter_height;
  int left;
  int top;
  int band_columns;       ///< How much of the filter one filling of a shared tile serves.
  int band_rows;          ///< 1, unless the band has the filter's whole width.
  unsigned shared_start;  ///< A multiple of 16. The sink owns the shared memory before it.
  int prefetch_rows;
  int first_block_row;
  long long first_image;
  const void* earlier_sums;  ///< The unrounded sums of the previous piece's launch, or null.
  void* partial_sums;        ///< Takes the place of the output if another piece follows; or null.
};

/// Tiles of `tile_width` by `tile_height` that overlap by the filter's reach. Two neighbouring tiles form one
/// complex array, and each image has its own arrays.
struct FftTiling {
  int tile_width;
  int tile_height;
  int across;
  long long first_array;  ///< Within the image.
  int arrays_per_image;   ///< In this launch.
};

/// The range of the pixels that one warp gathers for an FFT; see cuda/fft_accuracy.cuh.
struct alignas(8) PixelRange {
  unsigned keys;
  unsigned has_black_area;
};

/// The data that finds the FFT results that must be summed directly. u8 needs no checks, and has no `ranges`.
struct FftChecks {
  PixelRange* ranges;  ///< One for each warp of each array.
  void* limits;        ///< One for each array.
  const void* taps;    ///< As the direct variants read them.
  double gain;
};

GTUNE_ANYWHERE constexpr int round_up(int value, int step) { return (value + step - 1) / step * step; }

/// How far a filter reaches to the left, or upwards.
GTUNE_ANYWHERE constexpr int reach_back(int side) { return (side - 1) / 2; }

constexpr int kVectorBytes = 16;

/// The extra columns at the start of a shared tile, which align it to a vector. Each row of taps starts with
/// the same number of unused taps.
GTUNE_ANYWHERE constexpr int lead_of(int left, int vector) { return -left & (vector - 1); }

/// The distance from one row of taps to the next.
GTUNE_ANYWHERE constexpr int tap_pitch(int taps_in_row) { return round_up(taps_in_row, 4); }

/// The pitch in bytes. An odd number of vectors lets a warp read down the rows without bank conflicts.
GTUNE_ANYWHERE constexpr int tile_pitch(int columns, int vector) {
  return (round_up(columns, vector) / vector | 1) * kVectorBytes;
}

/// The bytes of taps that can be passed by value, under the old parameter limit of 4 KB and under today's
/// limit of 32,764 bytes.
constexpr int kSmallParameterBytes = 3968;
constexpr int kLargeParameterBytes = 32512;

/// In separable_tile, a warp has two rows of threads, and each thread takes this many vectors in the first
/// pass.
constexpr int kSeparableLanesAcross = 16;
constexpr int kSeparableVectors = 4;

constexpr int kMaxPatchThreads = 256;
constexpr int kMaxStagedThreads = 512;
constexpr int kFftThreads = 256;
constexpr int kFftCellsPerThread = 4;

}  // namespace gtune::conv
