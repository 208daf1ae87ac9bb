// A run of sums along one row of a shared tile.
#pragma once

#include "kernels/conv/cuda/staging.cuh"

namespace gtune::conv {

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
