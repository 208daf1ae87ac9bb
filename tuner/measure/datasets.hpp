#pragma once

#include <memory>
#include <span>
#include <vector>

#include "kernels/dataset.hpp"
#include "tuner/measure/device.hpp"

namespace gtune {

/// The number of distinct items in a batch. It is odd, so that the repetition does not hide a chunk or stream
/// that processes the wrong items.
std::int64_t distinct_items(const Signature& signature, std::int64_t batch);

enum class Answers : std::uint8_t { kWith, kWithout };

/// Keeps the datasets of the latest set-up: the family's patterns, then the user's data if there is any. A
/// result must be correct on all datasets, and is timed on the last one.
class Datasets {
 public:
  /// Returns whether the datasets changed.
  bool update(const Family& family, const Setup& setup, std::span<const std::byte> input, Answers answers);
  /// Creates only the inputs, because the expected outputs of a user's kernel are computed on the GPU.
  void update(const TestPlan& plan, std::uint64_t seed);
  [[nodiscard]] const std::vector<Dataset>& all() const { return datasets_; }

 private:
  std::string made_for_;
  std::vector<Dataset> datasets_;
};

}  // namespace gtune
