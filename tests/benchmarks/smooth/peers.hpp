// The peers that the tuned kernels are compared with. Each does all of a shape's rounds, and ends in `out`.
#pragma once

#include "tests/export/smooth/plan.hpp"

namespace exported {

struct PeerBuffers {
  const void* in;
  void* scratch;
  void* out;
};

/// The baseline kernel, in 16x16 blocks. It supports neither f16 nor MATLAB's arithmetic.
void plain_rounds(const Shape& shape, const PeerBuffers& buffers, cudaStream_t stream);

/// NPP has no f64 filter, and may not be installed.
bool npp_can_do(const Shape& shape);
/// NPP's general 3x3 filter with a replicated border, since it has none that wraps.
void npp_rounds(const Shape& shape, const PeerBuffers& buffers, cudaStream_t stream);

template <class Round>
void ping_pong(int rounds, const PeerBuffers& buffers, const Round& round) {
  const void* from = buffers.in;
  for (int left = rounds; left > 0; --left) {
    void* to = left % 2 == 1 ? buffers.out : buffers.scratch;
    round(from, to);
    from = to;
  }
}

}  // namespace exported
