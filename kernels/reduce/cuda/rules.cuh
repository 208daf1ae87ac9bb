// A rule defines what is reduced, independently of the kernel. It turns pixels into states, combines states,
// and turns the final state into the result. The state 0 is the identity, and is the state of the pixel
// kNeutral.
#pragma once

#include "kernels/common/atomics.cuh"
#include "kernels/common/pixels.cuh"
#include "kernels/reduce/keys.hpp"
#include "kernels/reduce/split.hpp"

namespace gtune::reduce {

template <class To, class From>
GTUNE_DEVICE To with_bits_of(const From& from) {
  static_assert(sizeof(To) == sizeof(From));
  To to;
  memcpy(&to, &from, sizeof to);
  return to;
}

template <class Pixel>
using Pixels = Vector<Pixel, kVectorBytes / sizeof(Pixel)>;
/// A vector as it is loaded. A vector of narrow pixels would be unpacked at once, which would make each load
/// wait for the previous one.
using Unit = Pixels<unsigned>;

/// Combines neighbours, then neighbouring pairs, and so on.
template <class Rule, int Count>
GTUNE_DEVICE typename Rule::State fold_pairwise(const typename Rule::State* states) {
  if constexpr (Count == 1) {
    return *states;
  } else {
    return Rule::combine(fold_pairwise<Rule, Count / 2>(states),
                         fold_pairwise<Rule, Count / 2>(states + Count / 2));
  }
}

template <class Rule>
GTUNE_DEVICE typename Rule::State fold_one_by_one(const Unit& unit) {
  constexpr int kCount = kVectorBytes / sizeof(typename Rule::Pixel);
  const auto pixels = with_bits_of<Pixels<typename Rule::Pixel>>(unit);
  typename Rule::State states[kCount];
  GTUNE_UNROLL
  for (int i = 0; i < kCount; ++i) states[i] = Rule::of_pixel(pixels.at[i]);
  return fold_pairwise<Rule, kCount>(states);
}

template <class Number>
struct Sum {
  using Pixel = Number;
  using State = Real<Pixel>;
  using Result = State;
  using Atomic = double;  ///< A GPU's atomic f32 add flushes subnormals.
  static constexpr Pixel kNeutral = 0;
  static constexpr bool kAnyOrder = false;

  GTUNE_DEVICE static State of_pixel(Pixel pixel) { return to_real(pixel); }
  GTUNE_DEVICE static State of_unit(const Unit& unit) { return fold_one_by_one<Sum>(unit); }
  GTUNE_DEVICE static State combine(State a, State b) { return a + b; }
  GTUNE_DEVICE static void combine_into(Atomic* total, State state) { atomic_add<Atomic>(total, state); }
  GTUNE_DEVICE static Result result_of(State sum) {
    constexpr BitsOf<State> kNan = Format<sizeof(State)>::kNan;
    return sum == sum ? sum : with_bits_of<State>(kNan);  // NOLINT(misc-redundant-expression): no <cmath>
  }
};

template <>
struct Sum<unsigned char> {
  using Pixel = unsigned char;
  using State = unsigned long long;
  using Result = State;
  using Atomic = State;
  static constexpr Pixel kNeutral = 0;
  static constexpr bool kAnyOrder = true;

  GTUNE_DEVICE static State of_pixel(Pixel pixel) { return pixel; }
  GTUNE_DEVICE static State of_unit(const Unit& unit) {
    Packed sums = 0;
    GTUNE_UNROLL
    for (const unsigned word : unit.at) sums += (word & 0x00ff00ffU) + pick_bytes(word, 0, 0x4341);
    return (sums & 0xffffU) + (sums >> 16U);
  }
  GTUNE_DEVICE static State combine(State a, State b) { return a + b; }
  GTUNE_DEVICE static void combine_into(Atomic* total, State state) { atomic_add(total, state); }
  GTUNE_DEVICE static Result result_of(State sum) { return sum; }
};

/// This rule works on the pixels' bits.
template <class Number, Op Which>
struct Extreme {
  using Pixel = BitsOf<Number>;
  using State = BitsOf<Real<Number>>;
  using Result = Pixel;
  using Atomic = State;
  using Order = Keys<Number, Which>;
  static constexpr Pixel kNeutral = Order::bits_from(0);
  static constexpr bool kAnyOrder = true;

  GTUNE_DEVICE static State of_pixel(Pixel pixel) { return Order::key_of(pixel); }
  GTUNE_DEVICE static State of_unit(const Unit& unit) {
    if constexpr (sizeof(Pixel) >= 4) {
      return fold_one_by_one<Extreme>(unit);
    } else {
      Packed least = ~0U;
      GTUNE_UNROLL
      for (const unsigned word : unit.at) least = min_shorts(least, inverted_keys(word));
      return (smaller(least & 0xffffU, least >> 16U) ^ 0xffffU) >> (16 - 8 * sizeof(Pixel));
    }
  }
  GTUNE_DEVICE static State combine(State a, State b) { return a < b ? b : a; }
  GTUNE_DEVICE static void combine_into(Atomic* total, State state) { atomic_max(total, state); }
  GTUNE_DEVICE static Result result_of(State key) { return Order::bits_from(static_cast<Pixel>(key)); }

 private:
  /// Two keys with their bits inverted. For bytes, each is the better of two, in a short's upper byte.
  GTUNE_DEVICE static Packed inverted_keys(unsigned word) {
    constexpr Packed kTurn = Which == Op::kMax ? ~0U : 0U;
    if constexpr (sizeof(Pixel) == 1) {
      return min_shorts(word ^ kTurn, (word ^ kTurn) << 8U);
    } else {
      // Only a NaN carries into its neighbour, and it wins either way.
      return (word ^ (word >> 15U & 0x00010001U) * 0x7fffU ^ 0x80008000U ^ kTurn) +
             0x00010001U * Order::kNans;
    }
  }
};

template <class Number>
using Min = Extreme<Number, Op::kMin>;
template <class Number>
using Max = Extreme<Number, Op::kMax>;

}  // namespace gtune::reduce
