#include <cuda_fp16.h>

#include "reduce_tuned.h"
#include "tests/export/bridge.hpp"
#include "tests/export/reduce/plan.hpp"

namespace exported {
namespace {

namespace reduce = gtune::reduce;

template <class T, reduce::Op Which>
std::unique_ptr<AnyPlan> plan_of(const Reduction& of) {
  using Plan = reduce::Plan<T, Which>;
  const auto determinism = of.deterministic ? reduce::Determinism::kOn : reduce::Determinism::kOff;
  return bridge<T, typename Plan::Result>(Plan{of.width, of.height, of.batch, determinism}, reduce::kWinners);
}

template <class T>
std::unique_ptr<AnyPlan> plan_of(const Reduction& of) {
  if (of.op == Op::kSum) return plan_of<T, reduce::Op::kSum>(of);
  return of.op == Op::kMin ? plan_of<T, reduce::Op::kMin>(of) : plan_of<T, reduce::Op::kMax>(of);
}

}  // namespace

std::unique_ptr<AnyPlan> make_plan(const Reduction& reduction) {
  if (reduction.pixel == Pixel::kF64) return plan_of<double>(reduction);
  if (reduction.pixel == Pixel::kF32) return plan_of<float>(reduction);
  return reduction.pixel == Pixel::kF16 ? plan_of<__half>(reduction) : plan_of<unsigned char>(reduction);
}

}  // namespace exported
