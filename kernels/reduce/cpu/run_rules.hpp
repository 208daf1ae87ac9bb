// The loops over one run of pixels, written for the compiler to vectorise.
#pragma once

#include "kernels/common/cpu_loops.hpp"
#include "kernels/reduce/keys.hpp"

namespace gtune::reduce {

/// Short enough to keep a sum's rounding error small, and a sum of bytes inside 32 bits.
constexpr std::size_t kRunPixels = 8192;

template <class Real>
struct RealSum {
  using Pixel = Real;
  using State = Real;
  using Result = Real;

  /// The number of lanes is fixed, so the order is the same with any instruction set.
  static State of_run(std::span<const Pixel> run) {
    constexpr std::size_t kLanes = 32;
    State total = 0;
    if (run.size() >= kLanes) {
      std::array<State, kLanes> lanes{};
      for (; run.size() >= kLanes; run = run.subspan(kLanes)) {
        for (std::size_t i = 0; i < kLanes; ++i) lanes[i] += run[i];
      }
      for (std::size_t i = 0; i < 8; ++i)
        lanes[i] = (lanes[i] + lanes[i + 8]) + (lanes[i + 16] + lanes[i + 24]);
      total =
          ((lanes[0] + lanes[4]) + (lanes[2] + lanes[6])) + ((lanes[1] + lanes[5]) + (lanes[3] + lanes[7]));
    }
    for (const Pixel pixel : run) total += pixel;
    return total;
  }
  static State combine(State a, State b) { return a + b; }
  static Result result_of(State sum) {
    return std::isnan(sum) ? std::numeric_limits<Real>::quiet_NaN() : sum;
  }
};

inline void widen_plainly(std::span<const Half> halves, float* reals) {
  for (const Half half : halves) *reals++ = static_cast<float>(to_double(half));
}

template <auto Widen>
struct HalfSum : RealSum<float> {
  using Pixel = Half;

  static State of_run(std::span<const Pixel> run) {
    constexpr std::size_t kAtOnce = 1024;
    alignas(32) std::array<float, kAtOnce> reals;  // NOLINT(*-member-init): a tiny run should not pay for all
    State total = 0;
    for (std::size_t first = 0; first < run.size(); first += kAtOnce) {
      const std::size_t count = std::min(kAtOnce, run.size() - first);
      Widen(run.subspan(first, count), reals.data());
      total += RealSum::of_run({reals.data(), count});
    }
    return total;
  }
};

struct ByteSum {
  using Pixel = std::uint8_t;
  using State = std::uint64_t;
  using Result = State;

  /// Written as distances from an opaque zero, this makes the compiler use the instruction that sums bytes.
  static State of_run(std::span<const Pixel> run) {
    static const volatile Pixel opaque_zero = 0;
    const Pixel zero = opaque_zero;
    int total = 0;
    for (const Pixel pixel : run) total += std::abs(pixel - zero);
    return static_cast<State>(total);
  }
  static State combine(State a, State b) { return a + b; }
  static Result result_of(State sum) { return sum; }
};

template <class Number, Op Which>
struct RunExtreme {
  using Pixel = BitsOf<Number>;
  using State = Pixel;
  using Result = Pixel;

  static State of_run(std::span<const Pixel> run) {
    State best = 0;
    for (const Pixel pixel : run) best = std::max(best, Keys<Number, Which>::key_of(pixel));
    return best;
  }
  static State combine(State a, State b) { return std::max(a, b); }
  static Result result_of(State key) { return Keys<Number, Which>::bits_from(key); }
};

}  // namespace gtune::reduce
