// Test data with its right answer, for any family's exported Plan on a GPU.
#pragma once

#include <gtest/gtest.h>

#include <array>

#include "kernels/dataset.hpp"
#include "tests/export/memory.hpp"

namespace exported {

inline constexpr std::array kMemories{Memory::kDevice, Memory::kPageable, Memory::kPinned, Memory::kManaged};

class Example {
 public:
  /// One batch of the pattern on which the family is timed.
  Example(const gtune::Family& family, const gtune::Workload& workload, std::uint64_t seed = 7);
  /// An example on inputs that the test provides.
  Example(const gtune::Family& family, const gtune::Workload& workload, std::vector<gtune::Bytes> inputs);

  [[nodiscard]] const gtune::Bytes& input() const { return dataset_.inputs.front(); }
  [[nodiscard]] const std::vector<gtune::Bytes>& inputs() const { return dataset_.inputs; }
  [[nodiscard]] std::size_t output_bytes() const { return dataset_.expected.front().size(); }
  /// `output` may be in any kind of memory.
  [[nodiscard]] testing::AssertionResult is_in(const std::byte* output) const;

  /// Runs the plan twice, because the second call reuses the pipeline and graphs of the first. Every buffer
  /// starts `offset` elements past an aligned address.
  void expect_from(AnyPlan& plan, Memory memory, std::size_t offset = 0) const;

 private:
  gtune::Workload workload_;
  gtune::Dataset dataset_;
};

/// Skips without a GPU.
class WithGpu : public testing::Test {
 protected:
  void SetUp() override;
};

}  // namespace exported
