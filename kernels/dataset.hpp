// Test inputs with their expected outputs, and the comparison of a result in host memory with them.
#pragma once

#include <span>
#include <vector>

#include "kernels/elements.hpp"
#include "kernels/family.hpp"
#include "kernels/probes/comparison.hpp"

namespace gtune {

/// A few distinct items with their expected outputs. A batch repeats them, so that the time and memory for
/// the slow reference do not grow with the batch.
struct Dataset {
  Signature signature;
  std::vector<Bytes> inputs;
  std::vector<Bytes> expected;  ///< In the outputs' own types.
  std::vector<Bytes> exact;     ///< The outputs computed in f64. Empty if they equal `expected`.
  double full_scale = 1;        ///< The largest input, times Task::gain.
  double tolerance = 0;         ///< An absolute tolerance.
  std::string name;             ///< The name of the pattern, for messages.
  bool kernel_only = false;     ///< The dataset tests only arithmetic, so the host memory modes can skip it.

  [[nodiscard]] const Bytes& exact_of(std::size_t output) const {
    return exact.empty() ? expected[output] : exact[output];
  }
};

/// One buffer for each input.
std::vector<Bytes> inputs_of(const Signature& signature, const Pattern& pattern, std::int64_t items,
                             std::uint64_t seed);

/// `inputs` hold whole items, however many the workload's batch has.
Dataset with_answers(const Family& family, const Workload& workload, std::vector<Bytes> inputs);

/// `actual` may repeat the dataset's items.
probes::Comparison compare(std::span<const std::byte> actual, const Dataset& dataset, std::size_t output);

}  // namespace gtune
