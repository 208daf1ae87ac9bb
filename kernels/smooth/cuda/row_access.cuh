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
  /// `step` is 1 to go down and -1 to go up.
  GTUNE_DEVICE RowReader(const Pixel* image, int x, int y, const Pass& pass, int step = 1)
      : image_{computed_once(image)}, y_{wrapped(y, pass.height)}, step_{step} {
    x = wrapped(x, pass.width);
    GTUNE_UNROLL
    for (unsigned& column : columns_) {
      column = x;
      x = after(x + Width - 1, pass.width);
    }
  }

  GTUNE_DEVICE Stored<A, Columns> next(const Pass& pass) {
    const Pixel* row = row_of(image_, y_, pass);
    move(step_, pass);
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

  /// Prefetches the row that is `pass.prefetch_rows` further on. Unlike a load, this occupies no register.
  GTUNE_DEVICE void prefetch(const Pass& pass) const {
    const int y = y_ + step_ * pass.prefetch_rows;
    if (static_cast<unsigned>(y) < static_cast<unsigned>(pass.height))
      prefetch_to_l2(row_of(image_, y, pass) + columns_[0]);
  }

  /// Makes the next read repeat the previous one, which is still in the cache.
  GTUNE_DEVICE void step_back(const Pass& pass) { move(-step_, pass); }

 private:
  GTUNE_DEVICE void move(int step, const Pass& pass) {
    y_ += step;
    if (static_cast<unsigned>(y_) >= static_cast<unsigned>(pass.height)) y_ -= step * pass.height;
  }

  const Pixel* image_;
  int y_;
  int step_;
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

/// A warp copies `count` pixels from shared memory to any address. It copies whole words, except for a few
/// pixels at either end.
template <int MaxWords, class Pixel>
GTUNE_DEVICE void copy_realigned(Pixel* to, unsigned from, unsigned count) {
  constexpr unsigned kPerWord = 4 / kBytes<Pixel>;
  const unsigned lane = threadIdx.x;
  const auto address = static_cast<unsigned>(reinterpret_cast<unsigned long long>(to));
  const unsigned head = smaller(-address % 4 / kBytes<Pixel>, count);
  const unsigned words = (count - head) / kPerWord;
  const unsigned body = from + head * kBytes<Pixel>;
  auto* to_word = reinterpret_cast<unsigned*>(to + head) + lane;
  GTUNE_UNROLL
  for (unsigned i = 0; i < MaxWords; i += kWarpSize) {
    if (i + lane >= words) continue;
    const unsigned low = (body / 4 + lane + i) * 4;
    to_word[i] = shift_right_across(load_shared<unsigned>(low), load_shared<unsigned>(low + 4), body * 8);
  }
  const unsigned end_pixel = lane < head ? lane : lane + words * kPerWord;
  if (end_pixel < count) to[end_pixel] = load_shared<Pixel>(from + end_pixel * kBytes<Pixel>);
}

/// Writes the inner columns of a warp's rows, which are those outside the halo.
/// @tparam Regroup  Pass each row through shared memory, so that neighbouring lanes write neighbouring
///                  addresses. Without it, a thread that needs several accesses half-fills every sector.
template <class A, int Columns, int Width, bool Regroup>
class RowWriter {
  using Pixel = typename A::Pixel;

 public:
  /// `left` is the first inner column; `buffer` is the offset of this warp's own row of shared memory.
  GTUNE_DEVICE RowWriter(Pixel* image, int left, unsigned buffer, const Pass& pass)
      : corner_{computed_once(image + left)},
        buffer_{buffer},
        halo_{pass.halo},
        count_{computed_once(smaller(kWarpSize * Columns - 2 * pass.halo, pass.width - left))} {}

  GTUNE_DEVICE void write(int y, const Stored<A, Columns>& stored, const Pass& pass) const {
    Pixel* to = row_of(corner_, y, pass);
    if constexpr (Regroup) {
      store_shared(buffer_ + threadIdx.x * kBytes<Stored<A, Columns>>, stored);
      sync_warp();
      copy_buffer(to);
      sync_warp();
    } else {
      const int x = thread_x() * Columns - halo_;
      write_columns<A, Columns, Width>(to + x, stored, -x, count_ - x);
    }
  }

  /// Whether this one of the thread's columns is written.
  [[nodiscard]] GTUNE_DEVICE bool writes(int column) const {
    const int x = thread_x() * Columns - halo_;
    return column >= -x && column < count_ - x;
  }

 private:
  GTUNE_DEVICE void copy_buffer(Pixel* to) const {
    if constexpr (Width * sizeof(Pixel) < 4) {
      copy_realigned<kWarpSize * Columns * sizeof(Pixel) / 4>(to, buffer_ + halo_ * kBytes<Pixel>, count_);
    } else {
      GTUNE_UNROLL
      for (int k = 0; k < Columns / Width; ++k) {
        const int x = (k * kWarpSize + thread_x()) * Width;
        if (x >= count_) continue;
        store_whole(to + x, load_shared<Stored<A, Width>>(buffer_ + (halo_ + x) * kBytes<Pixel>));
      }
    }
  }

  Pixel* corner_;
  unsigned buffer_;
  int halo_;
  int count_;
};

}  // namespace gtune::smooth
