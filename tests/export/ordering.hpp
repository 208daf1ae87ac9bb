// The tests of how a Plan orders its calls, which each family instantiates with a plan that has scratch
// memory.
#pragma once

#include <functional>

#include "tests/export/example.hpp"

namespace exported {

struct OrderingCase {
  const gtune::Family& (*family)();
  gtune::Workload workload;
  std::function<std::unique_ptr<AnyPlan>()> make_plan;
};

inline void PrintTo(const OrderingCase& each, std::ostream* out) { *out << to_text(each.workload); }

/// One call's buffers on the GPU, and its right answer.
class Frame {
 public:
  Frame(const OrderingCase& given, std::uint64_t seed);

  cudaError_t run(AnyPlan& plan, cudaStream_t stream) const;
  /// Waits for the GPU, checks the result, and then overwrites it for the next call.
  [[nodiscard]] testing::AssertionResult take_result() const;
  [[nodiscard]] const Example& example() const { return example_; }

 private:
  Example example_;
  std::vector<Buffer> inputs_;
  Buffer output_;
};

class Ordering : public WithGpu, public testing::WithParamInterface<OrderingCase> {
 protected:
  void SetUp() override;

  /// A plan orders its first calls differently from calls that follow many others on one stream.
  void before_and_after_settling(const std::function<void(int warm_up_calls)>& scenario);
  void warm_up(int calls, cudaStream_t stream);

  std::unique_ptr<AnyPlan> plan;
  std::vector<Frame> frames;
};

}  // namespace exported
