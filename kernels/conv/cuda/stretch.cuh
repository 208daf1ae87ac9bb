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

}  // namespace gtune::conv
