#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <numeric>
#include <random>
#include <span>

#include "common/enum_names.hpp"

namespace gtune::harness {

/// The order in which blocks, warps and lanes run. A GPU promises none, so a kernel must be correct in all of
/// them.
enum class Order : std::uint8_t { kForward, kReverse, kShuffled };
constexpr auto names_of(Order /*tag*/) { return names("forward", "reverse", "shuffled"); }

class Turns {
 public:
  Turns(Order order, unsigned seed) : order_{order}, random_{seed} {}

  /// Fills `turns` with its indices in this order. Every shuffle is different.
  void deal(std::span<std::size_t> turns) {
    std::iota(turns.begin(), turns.end(), 0);
    if (order_ == Order::kReverse) std::ranges::reverse(turns);
    if (order_ == Order::kShuffled) std::ranges::shuffle(turns, random_);
  }

 private:
  Order order_;
  std::minstd_rand random_;
};

}  // namespace gtune::harness
