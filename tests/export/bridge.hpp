// Puts an exported Plan behind AnyPlan. Include it after the exported header.
#pragma once

#include <utility>

#include "tests/export/any_plan.hpp"

namespace exported {

template <class Plan, class In, class Out, class Winner, bool TwoInputs>
class Bridge final : public AnyPlan {
 public:
  Bridge(Plan plan, const Winner* winners) : plan_{std::move(plan)}, winners_{winners} {}

  cudaError_t status() const override { return plan_.status(); }
  cudaError_t run(Inputs in, void* out, cudaStream_t stream) override {
    return with(in, [&](auto... inputs) { return plan_.run(inputs..., static_cast<Out*>(out), stream); });
  }
  cudaError_t run_host(Inputs in, void* out, std::int64_t frames) override {
    return with(in,
                [&](auto... inputs) { return plan_.run_host(inputs..., static_cast<Out*>(out), frames); });
  }
  Choice choice(Memory memory, std::int64_t frames) const override {
    const auto chosen = plan_.choice(static_cast<gtune::runtime::Memory>(memory), frames);
    return {chosen.winner, chosen.exact, chosen.winner < 0 ? 0 : winners_[chosen.winner].time_us};
  }

 private:
  template <class Call>
  static cudaError_t with(Inputs in, const Call& call) {
    if constexpr (TwoInputs) {
      return call(static_cast<const In*>(in.first), static_cast<const In*>(in.second));
    } else {
      return call(static_cast<const In*>(in.first));
    }
  }

  Plan plan_;
  const Winner* winners_;
};

template <class In, class Out, bool TwoInputs = false, class Plan, class Winner>
std::unique_ptr<AnyPlan> bridge(Plan plan, const Winner* winners) {
  return std::make_unique<Bridge<Plan, In, Out, Winner, TwoInputs>>(std::move(plan), winners);
}

}  // namespace exported
