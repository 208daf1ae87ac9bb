#include <gmock/gmock.h>

#include <cmath>
#include <thread>

#include "gtune_conv.h"
#include "gtune_enhance.h"
#include "gtune_smooth.h"
#include "tests/library/bound_plan.hpp"

namespace gtune {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

constexpr gtune_images kRow{4, 1, GTUNE_F32};

template <class Call>
void expect_refusal(const Call& call, const char* cause, gtune_status status = GTUNE_INVALID_ARGUMENT) {
  try {
    call();
    ADD_FAILURE() << "accepted: " << cause;
  } catch (const CallError& error) {
    EXPECT_EQ(error.status, status) << cause;
    EXPECT_THAT(error.what(), HasSubstr(cause));
  }
}

BoundPlan smoother(const gtune_images& images, int rounds = 1) {
  return GTUNE_BOUND_PLAN(gtune_smooth, &images, rounds, GTUNE_ROUND_NEAREST);
}

TEST(CCalls, RunAnyNumberOfFramesOnTheCpuAndSayWhy) {
  std::vector taps{1.0, 10.0};
  const gtune_filter filter{2, 1, taps.data()};
  const BoundPlan plan = GTUNE_BOUND_PLAN(gtune_conv, &kRow, &filter, GTUNE_BORDER_ZERO);
  taps.assign(2, 0);
  const std::vector<float> in{1, 2, 3, 4, 0, 0, 0, 1};
  std::vector<float> out(8);
  plan.run(in.data(), nullptr, out.data(), 2);
  EXPECT_THAT(out, ElementsAre(12, 23, 34, 40, 0, 0, 1, 10));
  EXPECT_EQ(plan.device, GTUNE_CPU);
  EXPECT_THAT(plan.description, HasSubstr("built without CUDA"));
}

TEST(CCalls, NeverTakeTheCpuForAGpuThatWasAskedFor) {
  expect_refusal([] { smoother({4, 1, GTUNE_U8, 1, GTUNE_CARD}); }, "without CUDA", GTUNE_NO_CARD);
  std::array<float, 8> data{};
  expect_refusal([&] { smoother(kRow).run_device(data.data(), nullptr, &data[4], nullptr); }, "needs a GPU",
                 GTUNE_NO_CARD);
}

TEST(CCalls, NameWhatIsWrongWithAPlan) {
  expect_refusal([] { smoother({0, 1}); }, "width and height");
  expect_refusal([] { smoother({1, 1, 4}); }, "pixel");
  expect_refusal([] { smoother({1, 1, GTUNE_U8, -1}); }, "batch");
  expect_refusal([] { smoother({1, 1, GTUNE_U8, 1, 3}); }, "device");
  expect_refusal([] { smoother({1 << 30, 1 << 30}); }, "larger than any memory");
  expect_refusal([] { smoother(kRow, -1); }, "rounds");
  const double tap = NAN;
  const auto conv = [](const gtune_filter& filter) {
    return GTUNE_BOUND_PLAN(gtune_conv, &kRow, &filter, GTUNE_BORDER_ZERO);
  };
  expect_refusal([&] { conv({1, 1, &tap}); }, "NaN");
  expect_refusal([&] { conv({1 << 16, 1 << 16, &tap}); }, "4095");
  expect_refusal([&] { conv({1, 1, nullptr}); }, "NULL");
  const auto enhance = [](const gtune_images& images, const gtune_chain& chain) {
    return GTUNE_BOUND_PLAN(gtune_enhance, &images, &chain);
  };
  expect_refusal([&] { enhance(kRow, {}); }, "8-bit");
  expect_refusal([&] { enhance({4, 1}, {.curve = GTUNE_GAMMA}); }, "gamma");
  expect_refusal([&] { enhance({4, 1}, {.curve = GTUNE_TABLE}); }, "table");
  expect_refusal([&] { enhance({4, 1}, {.border = 4}); }, "border");
}

TEST(CCalls, NameWhatIsWrongWithARun) {
  const BoundPlan plan = smoother(kRow);
  std::array<float, 16> data{};
  expect_refusal([&] { plan.run(nullptr, nullptr, data.data(), 1); }, "NULL");
  expect_refusal([&] { plan.run(data.data(), nullptr, &data[7], 2); }, "overlaps");
  expect_refusal([&] { plan.run(data.data(), nullptr, &data[8], -1); }, "negative");
  expect_refusal([&] { plan.run(reinterpret_cast<char*>(data.data()) + 1, nullptr, &data[8], 1); },
                 "aligned");
  plan.run(nullptr, nullptr, nullptr, 0);
}

TEST(CCalls, TakeNullPlansAndKeepEachThreadsErrorApart) {
  EXPECT_EQ(gtune_smooth_run(nullptr, "", nullptr, 1), GTUNE_INVALID_ARGUMENT);
  std::jthread{[] { EXPECT_EQ(gtune_smooth_create(nullptr, &kRow, 1, 0), GTUNE_INVALID_ARGUMENT); }}.join();
  EXPECT_STREQ(gtune_smooth_last_error(), "the plan is NULL");
  gtune_smooth_destroy(nullptr);
}

}  // namespace
}  // namespace gtune
