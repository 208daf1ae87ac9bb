#pragma once

#include "kernels/histogram/cuda/tables.cuh"

namespace gtune::enhance {

/// A byte for each level, in shared memory. They take two words of each bank, so lanes hardly conflict.
struct SharedTable {
  unsigned offset;

  /// A barrier must follow.
  GTUNE_DEVICE void fill(const unsigned* table) const {
    GTUNE_NO_UNROLL
    for (unsigned i = histogram::thread_in_block(); i < histogram::kBins / 4;
         i += histogram::threads_in_block())
      store_shared(offset + i * kBytes<unsigned>, table[i]);
  }

  [[nodiscard]] GTUNE_DEVICE unsigned char one(unsigned level) const {
    return load_shared<unsigned char>(offset + level);
  }

  [[nodiscard]] GTUNE_DEVICE unsigned four(unsigned word) const {
    const auto pair = [&](unsigned first) {
      return pick_bytes(one(histogram::byte_of(word, first)), one(histogram::byte_of(word, first + 1)), 0x40);
    };
    return pick_bytes(pair(0), pair(2), 0x5410);
  }
};

struct Identity {
  GTUNE_DEVICE static unsigned char one(unsigned char level) { return level; }
  GTUNE_DEVICE static unsigned four(unsigned word) { return word; }
};

}  // namespace gtune::enhance
