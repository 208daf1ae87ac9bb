// The loops over rows and tiles, for any width of vector. Each instruction set has a file that supplies
// `Lanes<Pixel>`:
//   Vector, kCount          a register of sums, and how many it holds
//   splat, multiply_add     with one rounding
//   widen, narrow           a vector from pixels, and an array of vectors to pixels
#pragma once

#include "kernels/conv/cpu/tile.hpp"

namespace gtune::conv::cpu {

/// Adding this and truncating rounds every f32 to nearest, with ties going up. Adding 0.5 instead would round
/// this constant itself up to 1.
constexpr float kJustBelowHalf = 0x1.fffffep-2F;

/// The rows that two rows of output read. A new one replaces the oldest, so they stay in cache.
template <class Real>
struct Ring {
  Real* begin = nullptr;
  Real* end = nullptr;
  std::int64_t pitch = 0;

  Real* after(Real* row) const { return row + pitch == end ? begin : row + pitch; }
};

/// Where one or two rows of output go.
struct Target {
  std::byte* pixels = nullptr;
  std::int64_t width = 0;
  std::int64_t pitch = 0;
  /// The pairs of rows that the next step reads and writes. Prefetching them hides the memory latency.
  const std::byte* next_in = nullptr;
  const std::byte* next_out = nullptr;

  /// GCC treats a function that only prefetches as pure, and drops the call unless it is inlined first.
  [[gnu::always_inline]] void prefetch(std::int64_t byte) const {
    __builtin_prefetch(next_in + byte, 0, 2);
    __builtin_prefetch(next_in + pitch + byte, 0, 2);
    __builtin_prefetch(next_out + byte, 0, 2);
    __builtin_prefetch(next_out + pitch + byte, 0, 2);
  }
};

template <template <class> class Lanes, class Out>
class RowLoops {
  using Real = RealFor<Out>;
  using Sums = Lanes<Real>;
  using Vector = typename Sums::Vector;
  static constexpr std::int64_t kCount = Sums::kCount;
  static constexpr std::int64_t kOutBytes = sizeof(Out);
  static constexpr int kFusedVectors = std::min<int>(kLineBytes / (kCount * kOutBytes), 4);

 public:
  static constexpr std::int64_t kFusedPixels = kFusedVectors * kCount;

  /// Makes `Rows` rows of output from those of the ring that start at `row`.
  template <int Rows>
  [[gnu::flatten, gnu::noinline]] static void filter(const Stencil& stencil, Ring<Real> ring, Real* row,
                                                     Target target) {
    constexpr std::int64_t kBlock = kBlockVectors * kCount;
    std::int64_t x = 0;
    for (; x + kBlock <= target.width; x += kBlock) {
      if constexpr (Rows == 2) {
#pragma GCC unroll 16
        for (std::int64_t byte = 0; byte < kBlock * kOutBytes; byte += kLineBytes)
          target.prefetch(x * kOutBytes + byte);
      }
      filter_block<Rows, kBlockVectors>(stencil, ring, row, x, target.pixels + x * kOutBytes, target.pitch);
    }
    // The last vector overlaps its neighbour. A row that is narrower than one goes through `spill`.
    constexpr std::int64_t kVectorBytes = kCount * kOutBytes;
    std::byte spill[Rows * kVectorBytes];
    const bool spills = target.width < kCount;
    for (; x < target.width; x += kCount) {
      const std::int64_t left = spills ? 0 : std::min(x, target.width - kCount);
      filter_block<Rows, 1>(stencil, ring, row, left, spills ? spill : target.pixels + left * kOutBytes,
                            spills ? kVectorBytes : target.pitch);
    }
    for (int r = 0; spills && r < Rows; ++r)
      std::memcpy(target.pixels + r * target.pitch, spill + r * kVectorBytes, target.width * kOutBytes);
  }

  /// Both passes of a small square filter in one loop, with the taps in registers. The two `staged` rows take
  /// the first pass and become the ring's newest. The target is at least kFusedPixels wide.
  template <int Side>
  [[gnu::flatten]] static void filter_fused(const Sweep& sweep, const Real* staged, Ring<Real> ring,
                                            Real* row, Target target) {
    Vector across[Side];
    Vector down[Side];
    Real* rows[Side + 1] = {row};
#pragma GCC unroll 8
    for (int i = 0; i < Side; ++i) {
      across[i] = Sums::splat(taps_of(sweep.first)[i]);
      down[i] = Sums::splat(taps_of(sweep.last)[i]);
      rows[i + 1] = ring.after(rows[i]);
    }
    for (std::int64_t done = 0; done < target.width; done += kFusedPixels) {
      const std::int64_t left = std::min(done, target.width - kFusedPixels);
      target.prefetch(left * kOutBytes);
      Vector sums[2][kFusedVectors] = {};
#pragma GCC unroll 8
      for (int v = 0; v < kFusedVectors; ++v) {
        const std::int64_t x = left + v * kCount;
#pragma GCC unroll 8
        for (int i = 0; i <= Side; ++i) {
          const int fresh = i - (Side - 1);
          const Vector number =
              fresh < 0 ? load_once(rows[i] + x) : weighted_sum(across, staged + fresh * ring.pitch + x);
          if (fresh >= 0) std::memcpy(rows[i] + x, &number, sizeof number);
          if (i < Side) sums[0][v] = Sums::multiply_add(down[i], number, sums[0][v]);
          if (i > 0) sums[1][v] = Sums::multiply_add(down[i - 1], number, sums[1][v]);
        }
      }
      Lanes<Out>::narrow(sums[0], target.pixels + left * kOutBytes);
      Lanes<Out>::narrow(sums[1], target.pixels + target.pitch + left * kOutBytes);
    }
  }

 private:
  static const Real* taps_of(const Stencil& stencil) {
    return std::get<std::vector<Real>>(stencil.taps).data();
  }

  static Vector load(const Real* numbers) { return Sums::widen(reinterpret_cast<const std::byte*>(numbers)); }

  /// GCC would rather load a vector again for its second use than keep it in a register.
  static Vector load_once(const Real* numbers) {
    Vector vector = load(numbers);
#if defined(__AVX2__)
    asm("" : "+v"(vector));
#endif
    return vector;
  }

  template <int Side>
  static Vector weighted_sum(const Vector (&taps)[Side], const Real* numbers) {
    Vector sum{};
#pragma GCC unroll 8
    for (int j = 0; j < Side; ++j) sum = Sums::multiply_add(taps[j], load(numbers + j), sum);
    return sum;
  }

  /// Adds a row of pixels to the sums of output rows `First` to `Last`. The lower output row uses the row of
  /// taps before the one that the upper output row uses.
  template <int First, int Last, int Rows, int Vectors>
  static void add_row(const Real* pixels, const Real* taps, std::int64_t width,
                      Vector (&sums)[Rows][Vectors]) {
    std::int64_t j = 0;
    do {
      const Vector upper = Sums::splat(taps[j]);
      const Vector lower = First == Last ? upper : Sums::splat(taps[j - width]);
#pragma GCC unroll 16
      for (int v = 0; v < Vectors; ++v) {
        const Vector pixel =
            First == Last ? load(pixels + j + v * kCount) : load_once(pixels + j + v * kCount);
        sums[First][v] = Sums::multiply_add(upper, pixel, sums[First][v]);
        if constexpr (First != Last) sums[Last][v] = Sums::multiply_add(lower, pixel, sums[Last][v]);
      }
    } while (++j < width);
  }

  /// Two rows of output share each load of pixels, which would otherwise take longer than the arithmetic.
  template <int Rows, int Vectors>
  static void filter_block(const Stencil& stencil, const Ring<Real>& ring, Real* row, std::int64_t x,
                           std::byte* out, std::int64_t out_pitch) {
    const std::int64_t width = stencil.width;
    const Real* taps = taps_of(stencil);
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
};

/// Processes a tile from top to bottom, two rows at a time.
template <template <class> class Lanes, class Pixel>
class TileLoops {
 public:
  /// `flatten` also keeps a file that is compiled for a wider instruction set from emitting its own copy of a
  /// shared inline function, which the linker could hand to every caller.
  [[gnu::flatten]] static void run(const Sweep& sweep, const Tile& tile, std::byte* workspace) {
    const Stencil& last = sweep.last;
    Real* const staged = reinterpret_cast<Real*>(workspace);
    const Ring<Real> ring{staged + 2 * sweep.pitch, staged + workspace_rows(last.height) * sweep.pitch,
                          sweep.pitch};
    const bool has_two_passes = sweep.first.width > 0;
    const Fused fused = tile.width >= Loops::kFusedPixels ? fused_for(sweep) : nullptr;
    const std::int64_t pitch = sweep.image_width * kPixelBytes;
    Real* oldest = ring.begin;
    Real* newest = ring.begin;
    std::int64_t next_y = tile.top - reach_back(last.height);
    for (std::int64_t y = tile.top, end = y + tile.height; y < end; y += 2) {
      const bool is_pair = y + 1 < end;
      const std::int64_t last_y = y + (is_pair ? 1 : 0) + last.height / 2;
      for (; next_y <= last_y; ++next_y, newest = ring.after(newest)) {
        const bool is_left_to_fused = fused != nullptr && is_pair && next_y >= last_y - 1;
        Real* const stage = is_left_to_fused && next_y == last_y ? staged + sweep.pitch : staged;
        load_row(sweep, tile, next_y, has_two_passes ? stage : newest);
        if (has_two_passes && !is_left_to_fused)
          filter<Real, 1>(sweep.first, ring, stage, {reinterpret_cast<std::byte*>(newest), tile.width});
      }
      std::byte* const out = tile.out + y * pitch + tile.left * kPixelBytes;
      if (!is_pair) return filter<Pixel, 1>(last, ring, oldest, {out, tile.width});
      const Target target{
          out, tile.width, pitch,
          tile.in + std::min(next_y, sweep.image_height - 2) * pitch + tile.left * kPixelBytes,
          y + 3 < end ? out + 2 * pitch : out};
      if (fused != nullptr) {
        fused(sweep, staged, ring, oldest, target);
      } else {
        filter<Pixel, 2>(last, ring, oldest, target);
      }
      oldest = ring.after(ring.after(oldest));
    }
  }

 private:
  using Real = RealFor<Pixel>;
  using Loops = RowLoops<Lanes, Pixel>;
  using Vector = typename Lanes<Pixel>::Vector;
  using Fused = void (*)(const Sweep&, const Real*, Ring<Real>, Real*, Target);
  static constexpr std::int64_t kCount = Lanes<Pixel>::kCount;
  static constexpr std::int64_t kPixelBytes = sizeof(Pixel);

  template <class Out, int Rows>
  static void filter(const Stencil& stencil, const Ring<Real>& ring, Real* row, const Target& target) {
    RowLoops<Lanes, Out>::template filter<Rows>(stencil, ring, row, target);
  }

  static Fused fused_for(const Sweep& sweep) {
    if constexpr (kCount > 1) {
      if (sweep.first.width != sweep.last.height) return nullptr;
      if (sweep.first.width == 3) return Loops::template filter_fused<3>;
      if (sweep.first.width == 5) return Loops::template filter_fused<5>;
      if (sweep.first.width == 7) return Loops::template filter_fused<7>;
    }
    return nullptr;
  }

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
      x += kCount - (x - first) % kCount;
#pragma GCC unroll 4
      for (; x < last; x += kCount) load_vector(x);
      load_vector(last);
      x = last + kCount;
    }
    for (; x < end; ++x) load_one(x);
  }
};

template <template <class> class Lanes>
TileKernel kernel_with(ElementType type) {
  return with_pixel(type, []<class Pixel>(Pixel) -> TileKernel { return TileLoops<Lanes, Pixel>::run; });
}

}  // namespace gtune::conv::cpu
