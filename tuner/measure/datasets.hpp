#pragma once

#include <memory>
#include <span>
#include <vector>

#include "kernels/dataset.hpp"
#include "tuner/measure/device.hpp"

namespace gtune {

/// How many items of a batch differ. It is odd, so that no chunk or stream that handles the wrong items lines
/// up with the repeats.
std::int64_t distinct_items(const Signature& signature, std::int64_t batch);

enum class Answers : std::uint8_t { kWith, kWithout };

/// Keeps the datasets of the latest set-up: the family's patterns, then the user's if there is any. A result
/// must be right on all of them, and is timed on the last.
class Datasets {
 public:
  /// Returns whether they changed.
  bool update(const Family& family, const Setup& setup, std::span<const std::byte> input, Answers answers);
  /// A user's kernel has its answers made on the GPU, so this has only its inputs.
  void update(const TestPlan& plan, std::uint64_t seed);
  [[nodiscard]] const std::vector<Dataset>& all() const { return datasets_; }

 private:
  std::string made_for_;
  std::vector<Dataset> datasets_;
};

}  // namespace gtune
