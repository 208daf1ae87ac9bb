#include <cuda_fp16.h>

#include "smooth_tuned.h"
#include "tests/export/bridge.hpp"
#include "tests/export/smooth/plan.hpp"

namespace exported {
namespace {

template <class T>
std::unique_ptr<AnyPlan> plan_of(const Shape& shape) {
  using gtune::smooth::Rounding;
  const Rounding rounding = shape.pixel == Pixel::kMatlabU8 ? Rounding::kMatlab : Rounding::kNearest;
  return bridge<T, T>(gtune::smooth::Plan<T>{shape.width, shape.height, shape.rounds, shape.batch, rounding},
                      gtune::smooth::kWinners);
}

}  // namespace

std::unique_ptr<AnyPlan> make_plan(const Shape& shape) {
  if (shape.pixel == Pixel::kF64) return plan_of<double>(shape);
  if (shape.pixel == Pixel::kF32) return plan_of<float>(shape);
  return shape.pixel == Pixel::kF16 ? plan_of<__half>(shape) : plan_of<unsigned char>(shape);
}

}  // namespace exported
