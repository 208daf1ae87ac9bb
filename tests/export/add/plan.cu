#include <cuda_fp16.h>

#include "add_tuned.h"
#include "tests/export/add/plan.hpp"
#include "tests/export/bridge.hpp"

namespace exported {
namespace {

template <class T>
std::unique_ptr<AnyPlan> plan_of(int width, int height, std::int64_t batch) {
  return bridge<T, T, true>(gtune::add::Plan<T>{width, height, batch}, gtune::add::kWinners);
}

}  // namespace

std::unique_ptr<AnyPlan> make_add_plan(Pixel pixel, int width, int height, std::int64_t batch) {
  if (pixel == Pixel::kF64) return plan_of<double>(width, height, batch);
  if (pixel == Pixel::kF32) return plan_of<float>(width, height, batch);
  return pixel == Pixel::kF16 ? plan_of<__half>(width, height, batch)
                              : plan_of<unsigned char>(width, height, batch);
}

}  // namespace exported
