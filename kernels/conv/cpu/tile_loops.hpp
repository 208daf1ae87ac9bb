// The loops over a tile, for any width of vector. Each instruction set has a file that includes this one and
// supplies `Lanes<Pixel>`:
//   Vector, kCount          a register of sums, and how many it holds
//   splat, multiply_add     with one rounding
//   widen, narrow           a vector from pixels, and an array of vectors to pixels
#pragma once

#include "kernels/conv/cpu/rows.hpp"
#include "kernels/conv/cpu/tile.hpp"

namespace gtune::conv::cpu {

/// Adding this and truncating rounds every f32 with halves going up. Adding 0.5 would take this very number
/// to 1.
constexpr float kJustBelowHalf = 0x1.fffffep-2F;

template <template <class> class Lanes, class Pixel>
class TileLoops {
 public:
  /// `flatten` also keeps a file that is compiled for a wider instruction set from emitting its own copy of a
  /// shared inline function, which the linker could hand to every caller.
  [[gnu::flatten]] static void run(const Sweep& sweep, const Tile& tile, std::byte* workspace) {
    const Stencil& stencil = sweep.last;
    Real* const spare = reinterpret_cast<Real*>(workspace);
    Ring ring{spare + sweep.pitch, spare + (stencil.height + 2) * sweep.pitch, sweep.pitch};
    Real* oldest = ring.begin;
    Real* newest = ring.begin;
    const std::int64_t out_pitch = sweep.image_width * kPixelBytes;
    std::int64_t loaded = 0;
    for (std::int64_t y = 0; y < tile.height; y += 2) {
      const bool is_pair = y + 1 < tile.height;
      for (; loaded < y + stencil.height + (is_pair ? 1 : 0); ++loaded, newest = ring.after(newest)) {
        const bool has_two_passes = sweep.first.width > 0;
        load_row(sweep, tile, tile.top + loaded - reach_back(stencil.height),
                 has_two_passes ? spare : newest);
        if (has_two_passes)
          filter_rows<Real, 1>(sweep.first, ring, spare, tile.width, reinterpret_cast<std::byte*>(newest), 0);
      }
      std::byte* out = tile.out + (tile.top + y) * out_pitch + tile.left * kPixelBytes;
      if (is_pair) {
        filter_rows<Pixel, 2>(stencil, ring, oldest, tile.width, out, out_pitch);
      } else {
        filter_rows<Pixel, 1>(stencil, ring, oldest, tile.width, out, out_pitch);
      }
      oldest = ring.after(ring.after(oldest));
    }
  }

 private:
  using Real = RealFor<Pixel>;
  using Sums = Lanes<Real>;
  using Vector = typename Sums::Vector;
  static constexpr std::int64_t kCount = Sums::kCount;
  static constexpr std::int64_t kPixelBytes = sizeof(Pixel);

  /// The rows that two rows of output read. A new one replaces the oldest, so they stay in cache.
  struct Ring {
    Real* begin;
    Real* end;
    std::int64_t pitch;

    Real* after(Real* row) const { return row + pitch == end ? begin : row + pitch; }
  };

  /// The tile's part of row `y`, with the halo on both sides.
  static void load_row(const Sweep& sweep, const Tile& tile, std::int64_t y, Real* numbers) {
    const int taps = std::max(sweep.first.width, sweep.last.width);
    const std::int64_t first = tile.left - reach_back(taps);
    const std::int64_t end = first + tile.width + taps - 1;
    const std::int64_t source_y = source_index(sweep.border, y, sweep.image_height);
    if (source_y == kOutside) return static_cast<void>(std::fill_n(numbers, end - first, Real{0}));
    const std::byte* row = tile.in + source_y * sweep.image_width * kPixelBytes;
    const auto load_one = [&](std::int64_t x) {
      const std::int64_t source_x = source_index(sweep.border, x, sweep.image_width);
      numbers[x - first] = source_x == kOutside ? 0 : load_pixel<Pixel>(row + source_x * kPixelBytes);
    };
    const auto load_vector = [&](std::int64_t x) {
      const Vector vector = Lanes<Pixel>::widen(row + x * kPixelBytes);
      std::memcpy(numbers + (x - first), &vector, sizeof vector);
    };
    std::int64_t x = first;
    for (; x < 0; ++x) load_one(x);
    if (const std::int64_t last = std::min(end, sweep.image_width) - kCount; x <= last) {
      load_vector(x);
      // From here the stores are aligned. The first and last vectors overlap their neighbours.
      for (x += kCount - (x - first) % kCount; x < last; x += kCount) load_vector(x);
      load_vector(last);
      x = last + kCount;
    }
    for (; x < end; ++x) load_one(x);
  }

  /// Adds a row of pixels to the sums of output rows `First` to `Last`. Each takes the row of taps before the
  /// one that the row above it takes.
  template <int First, int Last, int Rows, int Vectors>
  static void add_row(const Real* pixels, const Real* taps, std::int64_t width,
                      Vector (&sums)[Rows][Vectors]) {
    std::int64_t j = 0;
    do {
      const Vector upper = Sums::splat(taps[j]);
      const Vector lower = First == Last ? upper : Sums::splat(taps[j - width]);
#pragma GCC unroll 16
      for (int v = 0; v < Vectors; ++v) {
        const Vector pixel = Sums::widen(reinterpret_cast<const std::byte*>(pixels + j + v * kCount));
        sums[First][v] = Sums::multiply_add(upper, pixel, sums[First][v]);
        if constexpr (First != Last) sums[Last][v] = Sums::multiply_add(lower, pixel, sums[Last][v]);
      }
    } while (++j < width);
  }

  /// Two rows of output share each load of pixels, which would otherwise take longer than the arithmetic.
  template <class Out, int Rows, int Vectors>
  static void filter_block(const Stencil& stencil, const Ring& ring, Real* row, std::int64_t x,
                           std::byte* out, std::int64_t out_pitch) {
    const std::int64_t width = stencil.width;
    const Real* taps = std::get<std::vector<Real>>(stencil.taps).data();
    Vector sums[Rows][Vectors] = {};
    add_row<0, 0>(row + x, taps, width, sums);
    for (int i = 1; i < stencil.height; ++i) {
      row = ring.after(row);
      taps += width;
      add_row<0, Rows - 1>(row + x, taps, width, sums);
    }
    Lanes<Out>::narrow(sums[0], out);
    if constexpr (Rows == 2) {
      add_row<1, 1>(ring.after(row) + x, taps, width, sums);
      Lanes<Out>::narrow(sums[1], out + out_pitch);
    }
  }

  template <class Out, int Rows>
  static void filter_rows(const Stencil& stencil, const Ring& ring, Real* row, std::int64_t width,
                          std::byte* out, std::int64_t out_pitch) {
    constexpr std::int64_t kOutBytes = sizeof(Out);
    std::int64_t x = 0;
    for (; x + kBlockVectors * kCount <= width; x += kBlockVectors * kCount)
      filter_block<Out, Rows, kBlockVectors>(stencil, ring, row, x, out + x * kOutBytes, out_pitch);
    for (; x < width; x += kCount) {
      std::byte pixels[Rows][kCount * kOutBytes];
      filter_block<Out, Rows, 1>(stencil, ring, row, x, reinterpret_cast<std::byte*>(pixels),
                                 sizeof pixels[0]);
      for (int r = 0; r < Rows; ++r) {
        std::byte* target = out + r * out_pitch + x * kOutBytes;
        if (x + kCount <= width) {
          std::memcpy(target, pixels[r], sizeof pixels[r]);
        } else {
          std::memcpy(target, pixels[r], (width - x) * kOutBytes);
        }
      }
    }
  }
};

template <template <class> class Lanes>
TileKernel kernel_with(runtime::PixelType type) {
  return with_pixel(type, []<class Pixel>(Pixel) -> TileKernel { return TileLoops<Lanes, Pixel>::run; });
}

}  // namespace gtune::conv::cpu
