// Processes a tile from top to bottom, two rows at a time.
#pragma once

#include "kernels/conv/cpu/row_loops.hpp"

namespace gtune::conv::cpu {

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
