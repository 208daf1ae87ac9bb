// What the host tells the kernels: the operation, and how the work is divided.
#pragma once

namespace gtune::reduce {

enum class Op : unsigned char { kSum, kMin, kMax };

constexpr int kVectorBytes = 16;

/// How the blocks of one image bring their totals together.
enum class Finish : unsigned char { kSecondKernel, kLastBlock, kAtomics, kCollector };

/// Images that are cut into pieces, one for each block.
struct Pieces {
  unsigned long long length;  ///< The pixels in an image.
  unsigned share;             ///< The pixels in a piece, which fill complete vectors.
  unsigned count;             ///< The pieces in an image.
  unsigned
      record_words;  ///< An image's scratch, in 8 bytes: a counter, then the totals. It is 0 between calls.
  bool on_vectors;   ///< Every image starts on a vector's boundary.
};

/// Images that each take a few lanes of a warp.
struct Groups {
  unsigned length;
  unsigned images;
  unsigned lane_bits;  ///< A group has 2 to this power lanes.
  bool on_vectors;
};

/// The layout of a block's shared memory. No part is used twice, which saves barriers.
constexpr unsigned kPieceTotalsAt = 0;
constexpr unsigned kImageTotalsAt = 256;
constexpr unsigned kTicketAt = 512;
constexpr unsigned kPieceSharedBytes = 516;

}  // namespace gtune::reduce
