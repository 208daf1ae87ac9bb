// What the last filter pass can do with its pixels on their way out. Every thread of a block makes the sink,
// calls it on each pixel that it stores, and finishes it. A sink takes at most kTableBytes of shared memory.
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

/// Adds to the counts of frame blockIdx.z. Filtered neighbours are alike, so one table sees few conflicts,
/// and most of its bins stay empty and cost no atomic.
class Counting {
 public:
  GTUNE_DEVICE Counting(unsigned* counts, unsigned shared_offset) : counts_{counts}, tables_{shared_offset} {
    tables_.clear();
    sync_block();
  }

  GTUNE_DEVICE unsigned char operator()(unsigned char pixel) const {
    tables_.count(pixel);
    return pixel;
  }
  [[nodiscard]] GTUNE_DEVICE unsigned four(unsigned word) const {
    tables_.count_four(word);
    return word;
  }

  GTUNE_DEVICE void finish() const {
    sync_block();
    tables_.add_to(counts_ + static_cast<unsigned long long>(blockIdx.z) * histogram::kBins);
  }

 private:
  unsigned* counts_;
  histogram::Tables<1, false> tables_;
};

/// Applies a table that is the same for all frames.
class Mapping {
 public:
  GTUNE_DEVICE Mapping(const unsigned* table, unsigned shared_offset) : table_{shared_offset} {
    table_.fill(table);
    sync_block();
  }

  GTUNE_DEVICE unsigned char operator()(unsigned char pixel) const { return table_.one(pixel); }
  [[nodiscard]] GTUNE_DEVICE unsigned four(unsigned word) const { return table_.four(word); }

  GTUNE_DEVICE void finish() const {}

 private:
  SharedTable table_;
};

}  // namespace gtune::enhance
