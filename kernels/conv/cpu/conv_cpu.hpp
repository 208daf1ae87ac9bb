#pragma once

#include <memory>

#include "kernels/conv/problem.hpp"

namespace gtune::conv {

struct CpuConfig {
  int threads = 1;
  int band_rows = 32;    ///< Rows that a thread takes at a time.
  bool factored = true;  ///< Two passes, if the filter has factors.
};

/// Threaded and vectorised, and equal to ordered_reference to the bit.
class CpuConvolver {
 public:
  CpuConvolver(const Problem& problem, const CpuConfig& config);
  ~CpuConvolver();

  void run(const std::byte* in, std::byte* out, std::int64_t images);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace gtune::conv
