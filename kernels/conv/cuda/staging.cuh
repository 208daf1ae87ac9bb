// A tile in shared memory, with the border filled in and the pixels converted, and the sums along its rows.
#pragma once

#include "kernels/conv/cuda/image.cuh"

namespace gtune::conv {

struct Tile {
  unsigned start;  ///< An offset in shared memory. This and the pitch are in bytes.
  int pitch;
  int left;  ///< A column of the image, aligned to a vector.
  int top;
  int columns;  ///< A multiple of the vector width.
  int rows;
};

/// One column of cells, of `Count` pixels each, at every `step`th row of a tile.
template <class Pixel, int Count, bool RowsInside>
struct Cells {
  using Pixels = Vector<Pixel, Count>;
  using Values = Vector<Real<Pixel>, Count>;

  const Pixel* image;
  int x;  ///< A result of source_of.
  int row;
  int step;

  GTUNE_DEVICE const Pixels* cell_in(int y, const Pass& pass) const {
    return reinterpret_cast<const Pixels*>(row_of(image + x, y, pass));
  }

  /// Whether the cell in this row of the tile holds pixels instead of a zero border. On entry, `cell` is the
  /// cell of the previous row.
  GTUNE_DEVICE bool find(int in_row, const Tile& tile, const Pass& pass, const Pixels*& cell) const {
    if constexpr (RowsInside) {
      cell += static_cast<long long>(step) * (pass.width / Count);
      return true;
    } else {
      const int y = source_of(tile.top + in_row, pass.height, pass.border);
      if ((y | x) >= 0) cell = cell_in(y, pass);
      return (y | x) >= 0;
    }
  }

  GTUNE_DEVICE void copy_to(const Tile& tile, int column, const Pass& pass) const {
    unsigned place = tile.start + row * tile.pitch + column * kBytes<Real<Pixel>>;
    const Pixels* cell = RowsInside ? cell_in(tile.top + row - step, pass) : nullptr;
    if constexpr (sizeof(Pixels) == sizeof(Values)) {
      GTUNE_NO_UNROLL
      for (int at = row; at < tile.rows; at += step, place += step * tile.pitch) {
        if (find(at, tile, pass, cell)) {
          start_copy(place, cell);
        } else {
          store_shared(place, Values{});
        }
      }
    } else {
      constexpr int kInFlight = RowsInside ? 8 : 4;
      GTUNE_NO_UNROLL
      for (int at = row; at < tile.rows; at += kInFlight * step) {
        Pixels pixels[kInFlight] = {};
        GTUNE_UNROLL
        for (int i = 0; i < kInFlight; ++i) {
          if (at + i * step < tile.rows && find(at + i * step, tile, pass, cell))
            pixels[i] = load_pixels<Count>(cell->at);
        }
        GTUNE_UNROLL
        for (int i = 0; i < kInFlight; ++i, place += step * tile.pitch) {
          if (at + i * step >= tile.rows) return;
          Values values;
          GTUNE_UNROLL
          for (int j = 0; j < Count; ++j) values.at[j] = to_real(pixels[i].at[j]);
          store_shared(place, values);
        }
      }
    }
  }
};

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

/// Columns inside an aligned image are copied in vectors, and the others pixel by pixel.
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
      Cells<Pixel, kCount, true>{image, tile.left + column, row, step}.copy_to(tile, column, pass);
    } else {
      Cells<Pixel, kCount, false>{image, tile.left + column, row, step}.copy_to(tile, column, pass);
    }
  });
  share_cells(tile.columns - inside, [&](int cell, int row, int step) {
    const int column = cell < first ? cell : cell + inside;
    const int x = source_of(tile.left + column, pass.width, pass.border);
    Cells<Pixel, 1, false>{image, x, row, step}.copy_to(tile, column, pass);
  });
  await_copies();
}

template <class Sum, int Columns>
GTUNE_DEVICE void store_row(unsigned place, const Sum (&sums)[Columns]) {
  Vector<Sum, Columns> row;
  GTUNE_UNROLL
  for (int x = 0; x < Columns; ++x) row.at[x] = sums[x];
  store_shared(place, row);
}

/// Adds the vector of taps at `Start`, but only those in [first, end). The others are skipped, because
/// multiplying by zero would turn an infinite pixel into NaN.
template <int Start, class Sum, int Columns, class Values>
GTUNE_DEVICE void add_vector(Sum (&sums)[Columns], Values* values, unsigned place, const Sum* taps, int first,
                             int end) {
  constexpr int kCount = kVector<Sum>;
  constexpr int kNext = (Columns + Start) / kCount;
  const auto some_taps = *reinterpret_cast<const Values*>(taps + Start);
  GTUNE_UNROLL
  for (int j = Start; j < Start + kCount; ++j) {
    if (j >= end) return;
    if (j == Start + 1) values[kNext] = load_shared<Values>(place + kNext * kVectorBytes);
    if (j < kCount - 1 && j < first) continue;
    GTUNE_UNROLL
    for (int x = 0; x < Columns; ++x)
      sums[x] = multiply_add(some_taps.at[j - Start], values[(x + j) / kCount].at[(x + j) % kCount], sums[x]);
  }
}

/// Only a partly filled last vector tests each tap. This is not a loop, because all such vectors would then
/// share one piece of code, and `values` would move to the stack.
template <int Start, int Count, class Sum, int Columns, class Values>
GTUNE_DEVICE void add_vectors(Sum (&sums)[Columns], Values* values, unsigned place, const Sum* taps,
                              int first, int end) {
  constexpr int kStop = Start + kVector<Sum>;
  if (kStop <= end) {
    add_vector<Start>(sums, values, place, taps, first, kStop);
    if constexpr (kStop < Count) add_vectors<kStop, Count>(sums, values, place, taps, first, end);
  } else if (Start < end) {
    add_vector<Start>(sums, values, place, taps, first, smaller(end, kStop - 1));
  }
}

/// Adds up to `Count` taps of a row: those in [first, end). `first` lies within the first vector.
template <int Count, class Sum, int Columns>
GTUNE_DEVICE void add_taps(Sum (&sums)[Columns], unsigned place, const Sum* taps, int first, int end) {
  using Values = Vector<Sum, kVector<Sum>>;
  Values values[(Columns + Count - 1) / kVector<Sum> + 1];
  GTUNE_UNROLL
  for (int i = 0; i < Columns / kVector<Sum>; ++i) values[i] = load_shared<Values>(place + i * kVectorBytes);
  add_vectors<0, Count>(sums, values, place, taps, first, end);
}

/// Like add_taps, for any number of taps.
template <class Sum, int Columns>
GTUNE_DEVICE void add_any_taps(Sum (&sums)[Columns], unsigned place, const Sum* taps, int first, int end) {
  constexpr int kStep = 4 * kVector<Sum>;
  GTUNE_NO_UNROLL
  for (int j = 0; j < end; j += kStep)
    add_taps<kStep>(sums, place + j * kBytes<Sum>, taps + j, first - j, end - j);
}

}  // namespace gtune::conv
