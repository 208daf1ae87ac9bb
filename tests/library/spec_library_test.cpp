// The library that export makes of relax.toml.
#include <gmock/gmock.h>

#include "gtune_relax.h"
#include "kernels/library/any_plan.hpp"
#include "tests/library/stub_runtime.hpp"

GTUNE_API const gtune_calls* gtune_relax_calls();

namespace gtune {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

constexpr std::array kWeights{2.0F, 1.0F};

using Relax = std::unique_ptr<gtune_relax, decltype(&gtune_relax_destroy)>;

Relax plan_of(const gtune_relax_size& size, long long passes, const char* mode = "plain") {
  gtune_relax* plan = nullptr;
  gtune_relax_create(&plan, &size, kWeights.data(), passes, mode);
  return {plan, gtune_relax_destroy};
}

TEST(SpecLibrary, RunsTheChainAtAnotherSizeForOddAndEvenRepeats) {
  // A step gives 2 * x + 1.5 + step.
  for (const auto& [passes, first, second] :
       {std::tuple{1, 1.5F, 3.5F}, {2, 5.5F, 9.5F}, {3, 14.5F, 22.5F}}) {
    const Relax plan = plan_of({5, 2, GTUNE_F32}, passes);
    ASSERT_NE(plan, nullptr) << gtune_relax_last_error();
    std::vector<float> state(10);
    state[9] = 1;
    std::array<int, 3> counts{};
    ASSERT_EQ(gtune_relax_run(plan.get(), state.data(), counts.data(), 1), GTUNE_OK)
        << gtune_relax_last_error();
    EXPECT_EQ(state[0], first);
    EXPECT_EQ(state[9], second);
    EXPECT_THAT(counts, ElementsAre(passes, 11, 0));
    EXPECT_STREQ(gtune_relax_describe(plan.get()), "Stub GPU, with the default configuration");
  }
}

TEST(SpecLibrary, EachItemStartsFromZeroedScratchFreshVariablesAndAlignedBuffers) {
  struct alignas(16) {
    std::array<float, 7> state{9, 0, 0, 0, 1, 1, 1};
    std::array<int, 6> counts{};
  } memory;
  const Relax plan = plan_of({3, 1, GTUNE_F32, 2}, 2, "negated");
  EXPECT_EQ(gtune_relax_run_device(plan.get(), &memory.state[1], memory.counts.data(), nullptr),
            GTUNE_INVALID_ARGUMENT);
  stub_runtime::gpu_memory = std::as_bytes(std::span{&memory, 1});
  EXPECT_EQ(gtune_relax_run_device(plan.get(), &memory.state[1], memory.counts.data(), nullptr), GTUNE_OK);
  EXPECT_EQ(gtune_relax_run(plan.get(), &memory.state[1], memory.counts.data(), 1), GTUNE_INVALID_ARGUMENT);
  stub_runtime::gpu_memory = {};
  EXPECT_THAT(memory.state, ElementsAre(9, 0.5, 0.5, 0.5, 4.5, 4.5, 4.5));
  EXPECT_THAT(memory.counts, ElementsAre(2, 11, 0, 2, 11, 0));
}

TEST(SpecLibrary, RefusesWhatItIsNotKnownToComputeRightly) {
  const auto refusal = [](const Relax& plan) {
    return plan == nullptr ? gtune_relax_last_error() : "accepted";
  };
  EXPECT_THAT(refusal(plan_of({7, 1, GTUNE_F32}, 1)),
              HasSubstr("no configuration of relax is known to be right at width=7 height=1"));
  EXPECT_THAT(refusal(plan_of({6, 1, GTUNE_F64}, 1)), HasSubstr("only float32"));
  EXPECT_THAT(refusal(plan_of({6, 0, GTUNE_F32}, 1)), HasSubstr("height must be from 1"));
  EXPECT_THAT(refusal(plan_of({6, 1, GTUNE_F32}, -1)), HasSubstr("negative number of times"));
  EXPECT_THAT(refusal(plan_of({6, 1, GTUNE_F32}, 1, "other")), HasSubstr("'plain' 'negated'"));
  EXPECT_THAT(refusal(plan_of({1 << 20, 1 << 11, GTUNE_F32, 1, GTUNE_CPU}, 1)), HasSubstr("no CPU version"));
}

TEST(SpecLibrary, TakesItsSizeFromTheArraysAndLeavesAnInOutInputAlone) {
  const std::array weights{1.0, 0.0};
  const std::vector<gtune_value> settings{{nullptr, weights.data(), {GTUNE_F64, 1, {2}}}, {}, {}};
  const AnyPlan plan{*gtune_relax_calls(), {{GTUNE_F32, 3, {2, 1, 2}}}, settings, 2, GTUNE_CARD};
  const auto shape = [&](std::size_t output) {
    return std::span{plan.outputs()[output].shape}.first(plan.outputs()[output].rank);
  };
  EXPECT_THAT(std::vector(shape(0).begin(), shape(0).end()), ElementsAre(2, 1, 2));
  EXPECT_THAT(std::vector(shape(1).begin(), shape(1).end()), ElementsAre(3, 2));
  const std::vector<float> state{1, 2, 3, 4};
  std::vector<float> result(4);
  std::vector<int> counts(6);
  plan.run({state.data()}, {result.data(), counts.data()}, plan.batch());
  EXPECT_THAT(state, ElementsAre(1, 2, 3, 4));
  EXPECT_THAT(result, ElementsAre(3, 4, 5, 6));
  EXPECT_THAT(counts, ElementsAre(2, 11, 0, 2, 11, 0));
}

}  // namespace
}  // namespace gtune
