// The kernel for small filters. It is fully unrolled, and reads pixels from global memory straight into
// registers.
#pragma once

#include "kernels/conv/cuda/image.cuh"

namespace gtune::conv {

/// The columns [First, End) relative to a thread's own, which it reads `Access` at a time. An aligned vector
/// lies entirely inside or entirely outside the image. A border makes an outside vector from an inside one by
/// copying it, by reversing it, or by repeating its outermost pixel.
template <class Pixel, int First, int End, int Access>
struct Stretch {
  static constexpr int kCount = (End - First) / Access;
  using Pixels = Vector<Pixel, Access>;

  struct Source {
    unsigned x;
    bool is_zero;
    bool is_reversed;
    bool is_repeated;
  };
  Source sources[kCount + 1];  ///< The spare entry avoids an array of size 0.

  GTUNE_DEVICE Stretch(int own, const Pass& pass) {
    GTUNE_UNROLL
    for (int i = 0; i < kCount; ++i) {
      const int wanted = own + First + i * Access;
      // Threads whose first pixel lies outside do not come here.
      const int x = First + i * Access == 0 ? wanted : source_of(wanted, pass.width, pass.border);
      const auto inside = static_cast<unsigned>(x < 0 ? 0 : x);
      const bool is_outside = First + i * Access != 0 && x != wanted;
      sources[i] = {inside / Access * Access, First + i * Access != 0 && x < 0,
                    is_outside && inside % Access != 0, is_outside && pass.border == Border::kReplicate};
    }
  }

  /// `values` start `Left` columns ahead of the thread's own.
  template <int Left, int Span>
  GTUNE_DEVICE static void read_inside(const Pixel* own, Real<Pixel> (&values)[Span]) {
    GTUNE_UNROLL
    for (int x = First; x < End; x += Access) {
      const Pixels pixels = load_pixels<Access>(own + x);
      GTUNE_UNROLL
      for (int i = 0; i < Access; ++i) {
        if (Left + x + i >= 0 && Left + x + i < Span) values[Left + x + i] = to_real(pixels.at[i]);
      }
    }
  }

  /// This has no branch, so that the loads can still be issued early.
  template <int Left, int Span>
  GTUNE_DEVICE void read(const Pixel* row, bool row_is_zero, Real<Pixel> (&values)[Span]) const {
    GTUNE_UNROLL
    for (int x = First; x < End; x += Access) {
      const Source& source = sources[(x - First) / Access];
      const Pixels pixels = load_pixels<Access>(row + source.x);
      const Pixel outermost = pixels.at[First < 0 ? 0 : Access - 1];
      GTUNE_UNROLL
      for (int i = 0; i < Access; ++i) {
        if (Left + x + i < 0 || Left + x + i >= Span) continue;
        const Pixel forward = pixels.at[i];
        const Pixel backward = pixels.at[Access - 1 - i];
        const Pixel pixel = source.is_repeated ? outermost : source.is_reversed ? backward : forward;
        values[Left + x + i] = to_real(row_is_zero || source.is_zero ? Pixel{} : pixel);
      }
    }
  }
};

/// A thread's Columns x Rows sums. Each row of pixels is read once, and feeds all the rows that it reaches.
template <class Pixel, int Width, int Height, int Columns, int Rows, int Access, bool Factored>
struct Patch {
  using Sum = Real<Pixel>;
  static constexpr int kLeft = reach_back(Width);
  static constexpr int kRight = Width / 2;
  static constexpr int kSpan = Columns + Width - 1;
  static constexpr int kSourceRows = Rows + Height - 1;
  static constexpr int kPitch = tap_pitch(Width);

  /// A narrow halo is read in narrow accesses, which take fewer registers.
  static constexpr int kWord = sizeof(Pixel) < 4 ? 4 / sizeof(Pixel) : 1;
  static constexpr int kHaloAccess = smaller(kRight <= kWord       ? kWord
                                             : kRight <= 2 * kWord ? 2 * kWord
                                                                   : Access,
                                             Access);
  static constexpr int kLeftRead = round_up(kLeft, kHaloAccess);
  static constexpr int kRightRead = round_up(kRight, kHaloAccess);
  using LeftHalo = Stretch<Pixel, -kLeftRead, 0, kHaloAccess>;
  using Own = Stretch<Pixel, 0, Columns, Access>;
  using RightHalo = Stretch<Pixel, Columns, Columns + kRightRead, kHaloAccess>;

  Sum sums[Rows][Columns] = {};

  GTUNE_DEVICE static void add_row(Sum (&to)[Columns], const Sum* taps, const Sum (&values)[kSpan]) {
    GTUNE_UNROLL
    for (int j = 0; j < Width; ++j) {
      GTUNE_UNROLL
      for (int x = 0; x < Columns; ++x) to[x] = multiply_add(taps[j], values[x + j], to[x]);
    }
  }

  GTUNE_DEVICE void add(int source_row, const Sum (&values)[kSpan], const Sum* taps) {
    Sum along[Columns] = {};
    if constexpr (Factored) add_row(along, taps, values);
    GTUNE_UNROLL
    for (int y = 0; y < Rows; ++y) {
      const int i = source_row - y;
      if (i < 0 || i >= Height) continue;
      if constexpr (Factored) {
        GTUNE_UNROLL
        for (int x = 0; x < Columns; ++x) sums[y][x] = multiply_add(taps[kPitch + i], along[x], sums[y][x]);
      } else {
        add_row(sums[y], taps + i * kPitch, values);
      }
    }
  }

  GTUNE_DEVICE void add_interior(const Pixel* image, int top, int x, const Pass& pass, const Sum* taps) {
    const Pixel* own = row_of(image, top, pass) + x;
    GTUNE_UNROLL
    for (int row = 0; row < kSourceRows; ++row, own += pass.width) {
      Sum values[kSpan];
      Own::template read_inside<kLeft>(own, values);
      LeftHalo::template read_inside<kLeft>(own, values);
      RightHalo::template read_inside<kLeft>(own, values);
      add(row, values, taps);
    }
  }

  GTUNE_DEVICE void add_at_edge(const Pixel* image, int top, int x, const Pass& pass, const Sum* taps) {
    const Own own{x, pass};
    const LeftHalo left{x, pass};
    const RightHalo right{x, pass};
    int rows[kSourceRows];
    GTUNE_UNROLL
    for (int i = 0; i < kSourceRows; ++i) rows[i] = top + i;
    if (top < 0 || top + kSourceRows > pass.height) {
      GTUNE_UNROLL
      for (int& y : rows) y = source_of(y, pass.height, pass.border);
    }
    GTUNE_UNROLL
    for (int i = 0; i < kSourceRows; ++i) {
      const Pixel* row = row_of(image, rows[i] < 0 ? 0 : rows[i], pass);
      Sum values[kSpan];
      own.template read<kLeft>(row, rows[i] < 0, values);
      left.template read<kLeft>(row, rows[i] < 0, values);
      right.template read<kLeft>(row, rows[i] < 0, values);
      add(i, values, taps);
    }
  }
};

/// The taps of a separable filter are its row followed by its column.
template <class Pixel, int Width, int Height, int Factored>
using PatchTaps =
    Taps<Real<Pixel>, Factored != 0 ? tap_pitch(Width) + tap_pitch(Height) : tap_pitch(Width) * Height>;

/// Each warp lies along a row. The kernel uses no shared memory.
template <class Pixel, int Width, int Height, int Columns, int Rows, int Access, int Factored, class Sink>
GTUNE_DEVICE void convolve_patch(const Pixel* in, Pixel* out, const Pass& pass, const Real<Pixel>* taps,
                                 Sink&& sink) {
  using Sums = Patch<Pixel, Width, Height, Columns, Rows, Access, Factored != 0>;
  const int x = (block_column() * threads_x() + thread_x()) * Columns;
  const int y = (block_row(pass) * threads_y() + thread_y()) * Rows;
  if (x >= pass.width || y >= pass.height) return;

  const int top = y - reach_back(Height);
  const int warp_x = x - thread_x() % kWarpSize * Columns;
  // Neighbouring lanes ask for different rows of the patch that a later block will have.
  const int later = y + pass.prefetch_rows + thread_x() % Rows;
  if (pass.prefetch_rows > 0 && later < pass.height)
    prefetch_to_l2(row_of(image_of_block(in, pass), later, pass) + x);
  Sums patch;
  if (top >= 0 && top + Sums::kSourceRows <= pass.height && warp_x >= Sums::kLeftRead &&
      warp_x + kWarpSize * Columns + Sums::kRightRead <= pass.width) {
    patch.add_interior(image_of_block(in, pass), top, x, pass, taps);
  } else {
    patch.add_at_edge(image_of_block(in, pass), top, x, pass, taps);
  }

  out = row_of(image_of_block(out, pass), y, pass) + x;
  GTUNE_UNROLL
  for (int row = 0; row < Rows; ++row, out += pass.width) {
    if (row > 0 && y + row >= pass.height) return;
    GTUNE_UNROLL
    for (int i = 0; i < Columns; i += Access) {
      if (i == 0 || x + i < pass.width) store_vector<Access>(out + i, &patch.sums[row][i], sink);
    }
  }
}

/// @tparam Columns, Rows  A thread's pixels. More of them share more loads, but take registers and code.
/// @tparam Access         Pixels in one access. All rows must start on such a vector.
/// @tparam Factored       1 goes along the rows first, and then down the columns.
template <class Pixel, int Width, int Height, int Columns, int Rows, int Access, int Factored>
__global__ void __launch_bounds__(kMaxPatchThreads)
    register_patch(const Pixel* in, Pixel* out, Pass pass,
                   const GTUNE_GRID_CONSTANT PatchTaps<Pixel, Width, Height, Factored> taps) {
  convolve_patch<Pixel, Width, Height, Columns, Rows, Access, Factored>(in, out, pass, taps.at, Unchanged{});
}

}  // namespace gtune::conv
