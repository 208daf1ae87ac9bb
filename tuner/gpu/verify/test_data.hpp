// The contents of a user's kernel's inputs and constant symbols for one call, in GPU memory.
#pragma once

#include <set>

#include "kernels/test_plan.hpp"
#include "tuner/gpu/verify/gpu_arrays.hpp"
#include "tuner/measure/device.hpp"

namespace gtune {

struct TestInput {
  const TestBuffer* buffer = nullptr;
  GpuArray array;
  std::optional<Range> range;  ///< The range of the values, if they are random.
};

struct TestData {
  const TestPlan* plan = nullptr;
  Workload workload;  ///< Its batch is the number of items that the arrays hold.
  std::map<std::string, TestInput> inputs;
  std::string name;  ///< For messages.
};

/// The inputs whose values may go outside their range.
struct Variation {
  std::set<std::string> inputs;
  double outlier_unit = 1;
};

/// The highest value of this type in the range.
double top_of(Range range, ElementType type);

/// The floating-point inputs for which the user gives no `range`, `fill` or `file`.
std::set<std::string> free_inputs(const TestData& data);

/// Derives additional test data from the data on which trials are timed.
class TestDataMaker {
 public:
  /// `inputs` hold the first items of the signature's inputs. Throws InputError.
  TestDataMaker(const TestPlan& plan, GpuArrays& arrays, std::int64_t items,
                const std::vector<runtime::Allocation>& inputs, std::uint64_t seed);

  [[nodiscard]] const TestData& timed() const { return timed_; }
  [[nodiscard]] TestData first_item() const;

  /// Makes one item. Only the inputs in `varied` go outside their range. Each round has different values,
  /// with the extremes at different positions. Redrawn data has extremes from its second round on. Throws
  /// InputError if the data cannot be made at this size. `plan` must outlive the data.
  [[nodiscard]] TestData further(const TestPlan& plan, DataKind kind, const Variation& varied,
                                 int round) const;

  /// Returns `data` with every floating-point input perturbed within its range; see probes::Nudge.
  [[nodiscard]] TestData nudged(TestData data, std::uint64_t seed, double factor, double step) const;

 private:
  [[nodiscard]] GpuArray first_item_of(const TestBuffer& buffer) const;

  GpuArrays& arrays_;
  std::uint64_t seed_;
  TestData timed_;
};

}  // namespace gtune
