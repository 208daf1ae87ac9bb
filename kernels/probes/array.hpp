// What the host and the kernels that check a user's results pass to each other.
#pragma once

#include "common/element_type.hpp"

namespace gtune::probes {

/// With no data, every element reads as 0.
struct Array {
  void* data;
  unsigned long long count;
  ElementType type;  ///< A scalar type.
};

/// An output beside what it held before the call. `before` has no data unless the output is also an input.
struct Change {
  Array after;
  Array before;
};

/// Random values from `low` up to `high`, rounded down for an integer type.
struct Draw {
  unsigned long long seed;
  double low;
  double high;
  /// Unless this is 0, one element in about a thousand is 4 to 16 times this, with its own sign.
  double outlier_unit;
  bool has_extremes;  ///< Whether the next two are put in their places.
  double highest;
  double lowest;
  unsigned long long highest_at;
  unsigned long long lowest_at;
};

/// Each element is multiplied by `factor`, plus or minus half of `step` to all of it.
struct Nudge {
  unsigned long long seed;
  double factor;
  double step;
  double low;  ///< An element that would leave this range stays as it is.
  double high;
};

/// The values here are encoded by `ordered_bits`.
struct Survey {
  unsigned long long non_finite;
  unsigned long long fractions;  ///< The number of elements that are not small integers.
  unsigned long long changed;
  unsigned long long changed_end;  ///< One past the last element that changed.
  unsigned long long highest_bits;
  unsigned long long negated_lowest_bits;
};

/// An output is cut into tiles, and a tile into classes of elements that lie one stride apart. For a struct
/// of any size up to the longest stride, some stride puts each member in its own class.
constexpr int kTileElements = 1024;
constexpr int kShortestStride = 9;
constexpr int kLongestStride = 16;
constexpr int kClassesInTile =
    (kShortestStride + kLongestStride) * (kLongestStride - kShortestStride + 1) / 2;

/// How far each element may lie from the reference. Its scale is what the reference changed in it.
struct Allowance {
  double of_own_scale;
  double of_neighbours_scale;
  double of_value;  ///< With `tiniest`, a few units in the last place.
  double tiniest;
  double at_least;
  double of_spread;
  double spread_cap;  ///< What the spread may add, as a fraction of the neighbours' scale.
  bool is_capped;
};

struct Verdict {
  static constexpr int kIndexBits = 36;

  unsigned long long mismatches;
  unsigned long long
      where_untouched;            ///< Finite mismatches at elements that the reference left as they were.
  unsigned long long worst;       ///< The index of the largest mismatch, below the top bits of its size.
  unsigned long long error_bits;  ///< Of the largest difference, as a double.
};

}  // namespace gtune::probes
