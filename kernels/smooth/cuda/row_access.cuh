// Moves rows between global memory and registers. `Width` pixels go in one access; above 1, the image's width
// and address must be multiples of it.
#pragma once

#include "kernels/smooth/cuda/indexing.cuh"
#include "kernels/smooth/cuda/register_row.cuh"

namespace gtune::smooth {

/// Reads a thread's columns row after row, wrapping in both directions.
template <class A, int Columns, int Width>
class RowReader {
  using Pixel = typename A::Pixel;
  static constexpr int kPixelsPerWord = sizeof(typename A::Word) / sizeof(Pixel);

 public:
  GTUNE_DEVICE RowReader(const Pixel* image, int x, int y, const Pass& pass)
      : image_{image}, y_{wrapped(y, pass.height)} {
    x = wrapped(x, pass.width);
    GTUNE_UNROLL
    for (unsigned& column : columns_) {
      column = x;
      x = after(x + Width - 1, pass.width);
    }
  }

  GTUNE_DEVICE Stored<A, Columns> next(const Pass& pass) {
    const Pixel* row = row_of(image_, y_, pass);
    y_ = after(y_, pass.height);
    Stored<A, Columns> stored{};
    GTUNE_UNROLL
    for (int i = 0; i < Columns / Width; ++i) {
      if constexpr (Width < kPixelsPerWord) {
        stored.at[i / kPixelsPerWord] |= Packed{row[columns_[i]]} << (i % kPixelsPerWord * 8 * sizeof(Pixel));
      } else {
        const auto part = load_whole<Stored<A, Width>>(row + columns_[i]);
        GTUNE_UNROLL
        for (int k = 0; k < Width / kPixelsPerWord; ++k)
          stored.at[i * Width / kPixelsPerWord + k] = part.at[k];
      }
    }
    return stored;
  }

  /// Asks for the row that is `pass.prefetch_rows` further on. It holds no register, unlike a load.
  GTUNE_DEVICE void prefetch(const Pass& pass) const {
    const int y = y_ + pass.prefetch_rows;
    if (y < pass.height) prefetch_to_l2(row_of(image_, y, pass) + columns_[0]);
  }

  /// Makes the next read repeat the last, which the cache has.
  GTUNE_DEVICE void step_back(const Pass& pass) { y_ = before(y_, pass.height); }

 private:
  const Pixel* image_;
  int y_;
  unsigned columns_[Columns / Width];
};

/// Writes those of a thread's columns whose place in the thread, counted from 0, lies in [first, end).
template <class A, int Columns, int Width>
GTUNE_DEVICE void write_columns(typename A::Pixel* to, const Stored<A, Columns>& stored, int first, int end) {
  using Pixel = typename A::Pixel;
  constexpr int kPixelsPerWord = sizeof(typename A::Word) / sizeof(Pixel);
  GTUNE_UNROLL
  for (int x = 0; x < Columns; x += Width) {
    if (x < first || x >= end) continue;
    if constexpr (Width < kPixelsPerWord) {
      to[x] = static_cast<Pixel>(stored.at[x / kPixelsPerWord] >> (x % kPixelsPerWord * 8 * sizeof(Pixel)));
    } else {
      Stored<A, Width> part;
      GTUNE_UNROLL
      for (int k = 0; k < Width / kPixelsPerWord; ++k) part.at[k] = stored.at[x / kPixelsPerWord + k];
      store_whole(to + x, part);
    }
  }
}

/// A warp copies pixels [first, first + count) of a row in shared memory to any address, in whole words
/// but for the few pixels at either end.
template <int MaxWords, class Pixel>
GTUNE_DEVICE void copy_realigned(Pixel* to, const Pixel* row, unsigned first, unsigned count) {
  constexpr unsigned kPerWord = 4 / sizeof(Pixel);
  const unsigned lane = threadIdx.x;
  const auto address = static_cast<unsigned>(reinterpret_cast<unsigned long long>(to));
  const unsigned head = smaller<unsigned>(-address % 4 / sizeof(Pixel), count);
  const unsigned words = (count - head) / kPerWord;
  const auto* from = reinterpret_cast<const unsigned*>(row) + (first + head) / kPerWord + lane;
  auto* to_word = reinterpret_cast<unsigned*>(to + head) + lane;
  const unsigned shift = (first + head) * 8 * sizeof(Pixel);
  GTUNE_UNROLL
  for (unsigned i = 0; i < MaxWords; i += kWarpSize) {
    if (i + lane < words) to_word[i] = shift_right_across(from[i], from[i + 1], shift);
  }
  const unsigned end_pixel = lane < head ? lane : lane + words * kPerWord;
  if (end_pixel < count) to[end_pixel] = row[first + end_pixel];
}

/// Writes the inner columns of a warp's rows, those that the halo has kept right.
/// @tparam Regroup  Pass each row through shared memory, so that neighbouring lanes write neighbouring
///                  addresses. Without it, a thread that needs several accesses half-fills every sector.
template <class A, int Columns, int Width, bool Regroup>
class RowWriter {
  using Pixel = typename A::Pixel;

 public:
  /// `left` is the first inner column; `buffer` is this warp's own row of shared memory.
  GTUNE_DEVICE RowWriter(Pixel* image, int left, void* buffer, const Pass& pass)
      : corner_{image + left},
        buffer_{static_cast<Pixel*>(buffer)},
        halo_{pass.halo},
        count_{smaller(kWarpSize * Columns - 2 * pass.halo, pass.width - left)} {}

  GTUNE_DEVICE void write(int y, const Stored<A, Columns>& stored, const Pass& pass) const {
    Pixel* to = row_of(corner_, y, pass);
    if constexpr (Regroup) {
      reinterpret_cast<Stored<A, Columns>*>(buffer_)[thread_x()] = stored;
      sync_warp();
      copy_buffer(to);
      sync_warp();
    } else {
      const int x = thread_x() * Columns - halo_;
      write_columns<A, Columns, Width>(to + x, stored, -x, count_ - x);
    }
  }

 private:
  GTUNE_DEVICE void copy_buffer(Pixel* to) const {
    if constexpr (Width * sizeof(Pixel) < 4) {
      copy_realigned<kWarpSize * Columns * sizeof(Pixel) / 4>(to, buffer_, halo_, count_);
    } else {
      GTUNE_UNROLL
      for (int k = 0; k < Columns / Width; ++k) {
        const int x = (k * kWarpSize + thread_x()) * Width;
        if (x >= count_) continue;
        const auto part = *reinterpret_cast<const Stored<A, Width>*>(buffer_ + halo_ + x);
        store_whole(to + x, part);
      }
    }
  }

  Pixel* corner_;
  Pixel* buffer_;
  int halo_;
  int count_;
};

}  // namespace gtune::smooth
