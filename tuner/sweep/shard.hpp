// One task's part of a sweep that is split over machines.
#pragma once

#include "common/hash.hpp"
#include "db/records/workload.hpp"

namespace gtune {

struct Shard {
  std::int64_t number = 1;  ///< Counted from 1.
  std::int64_t count = 1;

  /// Depends only on the configuration's text, so that all machines agree, in whatever order they list the
  /// space.
  [[nodiscard]] bool holds(const Config& kernel) const {
    constexpr int kHex = 16;
    return std::stoll(hash_text(to_text(kernel)).substr(0, 12), nullptr, kHex) % count == number - 1;
  }

  /// The shares of all shards add up to the whole.
  [[nodiscard]] std::int64_t share_of(std::int64_t whole) const { return (whole + count - number) / count; }
};

}  // namespace gtune
