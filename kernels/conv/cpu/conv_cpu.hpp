#pragma once

#include <memory>

#include "kernels/common/instruction_sets.hpp"
#include "kernels/conv/problem.hpp"

namespace gtune::conv {

struct CpuConfig {
  int threads = 1;
  int band_rows = 32;    ///< The fewest rows that are worth a thread.
  bool factored = true;  ///< Whether a separable filter takes two passes.
};

/// A threaded, vectorised convolution whose result equals ordered_reference bit for bit.
class CpuConvolver {
 public:
  /// Allocates all that `run` needs. Throws std::invalid_argument for a size or setting out of range.
  CpuConvolver(const Problem& problem, const CpuConfig& config,
               InstructionSet instructions = usable_instruction_sets().back());
  ~CpuConvolver();

  /// `in` and `out` must not overlap.
  void run(const std::byte* in, std::byte* out, std::int64_t images);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace gtune::conv
