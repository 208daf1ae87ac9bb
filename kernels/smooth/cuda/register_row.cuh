// A thread's few columns of one row, in registers, and one round's arithmetic on such rows.
#pragma once

#include "kernels/smooth/cuda/arithmetic.cuh"

namespace gtune::smooth {

/// The pixels as they lie in memory.
template <class A, int Columns>
using Stored = Vector<typename A::Word, Columns * sizeof(typename A::Pixel) / sizeof(typename A::Word)>;

/// The pixels in their layout for arithmetic. If a word holds two pixels, word i has the columns i and i +
/// Columns / 2, so that the adjacent words hold the left and right neighbours of both.
template <class A, int Columns>
struct Row : Vector<typename A::Word, Columns / A::kPerWord> {
  static constexpr int kWords = Columns / A::kPerWord;
};

/// The lanes that hold the columns on either side.
struct SideLanes {
  int left;
  int right;
};

constexpr unsigned kLowHalves = 0x5410;
constexpr unsigned kHighHalves = 0x7632;
constexpr unsigned kMiddleHalves = 0x5432;

template <class A, int Columns>
GTUNE_DEVICE Row<A, Columns> unpack(const Stored<A, Columns>& stored) {
  Row<A, Columns> row;
  if constexpr (A::kPerWord == 1) {
    GTUNE_UNROLL
    for (int i = 0; i < Columns; ++i) row.at[i] = stored.at[i];
  } else {
    constexpr int kPairs = Columns * sizeof(typename A::Pixel) / 8;
    GTUNE_UNROLL
    for (int i = 0; i < 2 * kPairs; ++i) {
      const Packed both =
          pick_bytes(stored.at[i / 2], stored.at[i / 2 + kPairs], i % 2 == 0 ? kLowHalves : kHighHalves);
      if constexpr (sizeof(typename A::Pixel) == 2) {
        row.at[i] = both;
      } else {
        row.at[2 * i] = both & 0x00ff00ffU;
        row.at[2 * i + 1] = pick_bytes(both, 0, 0x4341);
      }
    }
  }
  return row;
}

template <class A, int Columns>
GTUNE_DEVICE Stored<A, Columns> pack(const Row<A, Columns>& row) {
  Stored<A, Columns> stored;
  if constexpr (A::kPerWord == 1) {
    GTUNE_UNROLL
    for (int i = 0; i < Columns; ++i) stored.at[i] = row.at[i];
  } else {
    constexpr int kPairs = Columns * sizeof(typename A::Pixel) / 8;
    const auto both = [&](int i) {
      if constexpr (sizeof(typename A::Pixel) == 2) {
        return row.at[i];
      } else {
        return pick_bytes(row.at[2 * i], row.at[2 * i + 1], 0x6240);
      }
    };
    GTUNE_UNROLL
    for (int i = 0; i < kPairs; ++i) {
      stored.at[i] = pick_bytes(both(2 * i), both(2 * i + 1), kLowHalves);
      stored.at[i + kPairs] = pick_bytes(both(2 * i), both(2 * i + 1), kHighHalves);
    }
  }
  return stored;
}

/// The word that would come before the row's first.
template <class A, int Columns>
GTUNE_DEVICE typename A::Word word_before(const Row<A, Columns>& row, SideLanes lanes) {
  const auto last = row.at[Row<A, Columns>::kWords - 1];
  if constexpr (A::kPerWord == 1) {
    return from_lane(last, lanes.left);
  } else {
    return pick_bytes(from_lane(last, lanes.left), last, kMiddleHalves);
  }
}

/// The word that would come after the row's last.
template <class A, int Columns>
GTUNE_DEVICE typename A::Word word_after(const Row<A, Columns>& row, SideLanes lanes) {
  if constexpr (A::kPerWord == 1) {
    return from_lane(row.at[0], lanes.right);
  } else {
    return pick_bytes(row.at[0], from_lane(row.at[0], lanes.right), kMiddleHalves);
  }
}

/// For each pixel of `lower`, its left neighbour plus its upper one.
template <class A, int Columns>
GTUNE_DEVICE Row<A, Columns> pairs_between(const Row<A, Columns>& upper, const Row<A, Columns>& lower,
                                           SideLanes lanes) {
  Row<A, Columns> pairs;
  pairs.at[0] = A::pair(word_before(lower, lanes), upper.at[0]);
  GTUNE_UNROLL
  for (int i = 1; i < Row<A, Columns>::kWords; ++i) pairs.at[i] = A::pair(lower.at[i - 1], upper.at[i]);
  return pairs;
}

/// `centre` after one round, from the pairs above and below it. `last_pair` continues `below` by one word.
template <class A, int Columns>
GTUNE_DEVICE Row<A, Columns> smoothed(const Row<A, Columns>& centre, const Row<A, Columns>& above,
                                      const Row<A, Columns>& below, typename A::Word last_pair) {
  constexpr int kLast = Row<A, Columns>::kWords - 1;
  Row<A, Columns> result;
  GTUNE_UNROLL
  for (int i = 0; i < kLast; ++i) result.at[i] = A::finish(centre.at[i], above.at[i], below.at[i + 1]);
  result.at[kLast] = A::finish(centre.at[kLast], above.at[kLast], last_pair);
  return result;
}

}  // namespace gtune::smooth
