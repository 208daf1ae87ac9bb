#include <cuda_fp16.h>

#include "smooth_tuned.h"
#include "tests/export/any_plan.hpp"

namespace exported {
namespace {

namespace smooth = gtune::smooth;

template <class T>
class TypedPlan final : public AnyPlan {
 public:
  explicit TypedPlan(const Shape& shape)
      : plan_{shape.width, shape.height, shape.rounds, shape.batch,
              shape.pixel == Pixel::kMatlabU8 ? smooth::Rounding::kMatlab : smooth::Rounding::kNearest} {}

  cudaError_t status() const override { return plan_.status(); }
  cudaError_t run(const void* in, void* out, cudaStream_t stream) override {
    return plan_.run(static_cast<const T*>(in), static_cast<T*>(out), stream);
  }
  cudaError_t run_host(const void* in, void* out, std::int64_t frames) override {
    return plan_.run_host(static_cast<const T*>(in), static_cast<T*>(out), frames);
  }
  Choice choice(Memory memory, std::int64_t frames) const override {
    const smooth::Choice chosen = plan_.choice(static_cast<smooth::Memory>(memory), frames);
    return {chosen.winner, chosen.exact, chosen.winner < 0 ? 0 : smooth::kWinners[chosen.winner].time_us};
  }

 private:
  smooth::Plan<T> plan_;
};

}  // namespace

std::unique_ptr<AnyPlan> make_plan(const Shape& shape) {
  if (shape.pixel == Pixel::kF64) return std::make_unique<TypedPlan<double>>(shape);
  if (shape.pixel == Pixel::kF32) return std::make_unique<TypedPlan<float>>(shape);
  if (shape.pixel == Pixel::kF16) return std::make_unique<TypedPlan<__half>>(shape);
  return std::make_unique<TypedPlan<unsigned char>>(shape);
}

}  // namespace exported
