// A tile in shared memory, with the border filled in and the pixels converted, and sums along its rows.
#pragma once

#include "kernels/conv/cuda/image.cuh"

namespace gtune::conv {

struct Tile {
  unsigned start;  ///< In shared memory, and in bytes, as is the pitch.
  int pitch;
  int left;  ///< In the image, on a vector's boundary.
  int top;
  int columns;  ///< Whole vectors.
  int rows;
};

/// Copies `Count` pixels from every `step`th row, starting at `row`. `x` is from source_of.
template <int Count, bool RowsInside, class Pixel>
GTUNE_DEVICE void copy_down(const Pixel* image, int x, const Pass& pass, const Tile& tile, int column,
                            int row, int step) {
  constexpr int kInFlight = RowsInside ? 8 : 4;
  unsigned place = tile.start + row * tile.pitch + column * kBytes<Real<Pixel>>;
  const auto* inside =
      reinterpret_cast<const char*>(RowsInside ? row_of(image, tile.top + row, pass) + x : image);
  const long long stride = RowsInside ? static_cast<long long>(step) * pass.width * kBytes<Pixel> : 0;
  GTUNE_NO_UNROLL
  for (; row < tile.rows; row += kInFlight * step) {
    Vector<Pixel, Count> pixels[kInFlight] = {};
    GTUNE_UNROLL
    for (int i = 0; i < kInFlight; ++i, inside += stride) {
      if (row + i * step >= tile.rows) continue;
      if constexpr (RowsInside) {
        pixels[i] = load_whole<Vector<Pixel, Count>>(inside);
      } else if (const int y = source_of(tile.top + row + i * step, pass.height, pass.border); (y | x) >= 0) {
        pixels[i] = *reinterpret_cast<const Vector<Pixel, Count>*>(row_of(image, y, pass) + x);
      }
    }
    GTUNE_UNROLL
    for (int i = 0; i < kInFlight; ++i, place += step * tile.pitch) {
      if (row + i * step >= tile.rows) return;
      Vector<Real<Pixel>, Count> values;
      GTUNE_UNROLL
      for (int j = 0; j < Count; ++j) values.at[j] = to_real(pixels[i].at[j]);
      store_shared(place, values);
    }
  }
}

/// Shares `across` cells of each row among the block, and calls `copy(cell, first_row, row_step)`.
template <class Copy>
GTUNE_DEVICE void share_cells(int across, const Copy& copy) {
  if (across == 0) return;
  const auto abreast = static_cast<unsigned>(smaller(across, threads_in_block()));
  const auto step = static_cast<int>(threads_in_block() / abreast);
  const auto row = static_cast<int>(thread_in_block() / abreast);
  if (row >= step) return;
  GTUNE_NO_UNROLL
  for (auto cell = static_cast<int>(thread_in_block() % abreast); cell < across; cell += threads_in_block())
    copy(cell, row, step);
}

/// The columns that lie in an aligned image go in vectors, and the others pixel by pixel.
template <class Pixel>
GTUNE_DEVICE void fill(const Tile& tile, const Pixel* batch, const Pass& pass) {
  constexpr int kCount = kVector<Pixel>;
  const int first = tile.left < 0 ? smaller(-tile.left, tile.columns) : 0;
  const int end = smaller(pass.width - tile.left, tile.columns);
  const int inside = is_aligned<kCount>(batch, pass) && end > first ? end - first : 0;
  const Pixel* image = image_of_block(batch, pass);
  share_cells(inside / kCount, [&](int cell, int row, int step) {
    const int column = first + cell * kCount;
    if (tile.top >= 0 && tile.top + tile.rows <= pass.height) {
      copy_down<kCount, true>(image, tile.left + column, pass, tile, column, row, step);
    } else {
      copy_down<kCount, false>(image, tile.left + column, pass, tile, column, row, step);
    }
  });
  share_cells(tile.columns - inside, [&](int cell, int row, int step) {
    const int column = cell < first ? cell : cell + inside;
    copy_down<1, false>(image, source_of(tile.left + column, pass.width, pass.border), pass, tile, column,
                        row, step);
  });
}

template <class Sum, int Columns>
GTUNE_DEVICE void store_row(unsigned place, const Sum (&sums)[Columns]) {
  Vector<Sum, Columns> row;
  GTUNE_UNROLL
  for (int x = 0; x < Columns; ++x) row.at[x] = sums[x];
  store_shared(place, row);
}

/// Adds those of `Count` taps that lie from `first` to before `end`; `first` is within the first vector. The
/// others are passed over and not taken as zeros, which would spread an infinite pixel.
template <int Count, class Sum, int Columns>
GTUNE_DEVICE void add_taps(Sum (&sums)[Columns], unsigned place, const Sum* taps, int first, int end) {
  constexpr int kCount = kVector<Sum>;
  using Values = Vector<Sum, kCount>;
  Values values[(Columns + Count - 2) / kCount + 1];
  Values some_taps;
  GTUNE_UNROLL
  for (int i = 0; i < Columns / kCount; ++i) values[i] = load_shared<Values>(place + i * kVectorBytes);
  GTUNE_UNROLL
  for (int j = 0; j < Count; ++j) {
    if (j >= end) return;
    if (j % kCount == 0) some_taps = *reinterpret_cast<const Values*>(taps + j);
    const int next = (Columns + j) / kCount;
    if (j % kCount == 1) values[next] = load_shared<Values>(place + next * kVectorBytes);
    if (j < kCount - 1 && j < first) continue;
    GTUNE_UNROLL
    for (int x = 0; x < Columns; ++x)
      sums[x] =
          multiply_add(some_taps.at[j % kCount], values[(x + j) / kCount].at[(x + j) % kCount], sums[x]);
  }
}

/// The same for any number of taps.
template <class Sum, int Columns>
GTUNE_DEVICE void add_any_taps(Sum (&sums)[Columns], unsigned place, const Sum* taps, int first, int end) {
  constexpr int kStep = 4 * kVector<Sum>;
  GTUNE_NO_UNROLL
  for (int j = 0; j < end; j += kStep) {
    if (j >= first && j + kStep <= end) {
      add_taps<kStep>(sums, place + j * kBytes<Sum>, taps + j, 0, kStep);
    } else {
      add_taps<kStep>(sums, place + j * kBytes<Sum>, taps + j, first - j, end - j);
    }
  }
}

}  // namespace gtune::conv
