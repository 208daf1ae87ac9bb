// Computes the minimum and the maximum as the largest of unsigned keys. Integers have no NaN and only one
// zero, so the result has the same bits in any order, on the GPU and on the host.
#pragma once

#include "kernels/common/portable.hpp"
#include "kernels/reduce/split.hpp"

namespace gtune::reduce {

/// The layout of a pixel of this many bytes.
template <int Bytes>
struct Format;
template <>
struct Format<1> {
  using Bits = unsigned char;
  static constexpr Bits kFraction = 0;
  static constexpr Bits kNan = 0;
};
template <>
struct Format<2> {
  using Bits = unsigned short;
  static constexpr Bits kFraction = 0x3ff;
  static constexpr Bits kNan = 0x7e00;
};
template <>
struct Format<4> {
  using Bits = unsigned;
  static constexpr Bits kFraction = 0x7fffff;
  static constexpr Bits kNan = 0x7fc00000;
};
template <>
struct Format<8> {
  using Bits = unsigned long long;
  static constexpr Bits kFraction = 0xfffffffffffff;
  static constexpr Bits kNan = 0x7ff8000000000000;
};

template <class T>
using BitsOf = typename Format<sizeof(T)>::Bits;

/// The better a pixel, the larger its key. The worst number has the key 0, and every NaN beats every number.
template <class Pixel, Op Which>
struct Keys {
  using Bits = BitsOf<Pixel>;
  static constexpr int kTop = 8 * sizeof(Bits) - 1;
  static constexpr Bits kAll = static_cast<Bits>(~0ULL);
  static constexpr Bits kSign = sizeof(Bits) == 1 ? 0 : Bits{1} << kTop;
  static constexpr Bits kTurn = Which == Op::kMin ? kAll : 0;
  /// The number of NaNs beyond each infinity. Subtracting it wraps the NaNs at the bottom around to the top.
  static constexpr Bits kNans = Format<sizeof(Bits)>::kFraction;

  GTUNE_ANYWHERE static constexpr Bits key_of(Bits bits) {
    const auto negative = static_cast<Bits>(Bits{0} - ((bits & kSign) >> kTop));
    return static_cast<Bits>((bits ^ (negative | kSign) ^ kTurn) - kNans);
  }

  GTUNE_ANYWHERE static constexpr Bits bits_from(Bits key) {
    if (key > static_cast<Bits>(kAll - 2 * kNans)) return Format<sizeof(Bits)>::kNan;
    const auto ordered = static_cast<Bits>((key + kNans) ^ kTurn);
    return static_cast<Bits>((ordered & kSign) == kSign ? ordered ^ kSign : ~ordered);
  }
};

}  // namespace gtune::reduce
