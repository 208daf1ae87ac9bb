// The C calls in forked children and in several threads, on the CPU.
#include <gtest/gtest.h>
#include <omp.h>
#include <sys/wait.h>
#include <unistd.h>

#include <thread>

#include "gtune_add.h"
#include "gtune_conv.h"
#include "gtune_enhance.h"
#include "gtune_histogram.h"
#include "gtune_reduce.h"
#include "gtune_smooth.h"
#include "kernels/elements.hpp"
#include "tests/library/bound_plan.hpp"

namespace gtune {
namespace {

/// Every family shares an image of this size among its threads.
constexpr gtune_images kImages{1024, 1024, GTUNE_U8};

BoundPlan plan_of(const std::string& family) {
  omp_set_num_threads(3);
  const std::array taps{0.25, 0.5, 0.25};
  const gtune_filter filter{3, 1, taps.data()};
  if (family == "smooth") return GTUNE_BOUND_PLAN(gtune_smooth, &kImages, 12, GTUNE_ROUND_NEAREST);
  if (family == "conv") return GTUNE_BOUND_PLAN(gtune_conv, &kImages, &filter, GTUNE_BORDER_ZERO);
  if (family == "reduce") return GTUNE_BOUND_PLAN(gtune_reduce, &kImages, GTUNE_SUM, 0);
  if (family == "histogram") return GTUNE_BOUND_PLAN(gtune_histogram, &kImages);
  if (family == "add") return GTUNE_BOUND_PLAN(gtune_add, &kImages);
  return GTUNE_BOUND_PLAN(gtune_enhance, &kImages, nullptr);
}

Bytes result_of(const BoundPlan& plan, const Bytes& image) {
  Bytes out(image.size());
  plan.run(image.data(), image.data(), out.data(), 1);
  return out;
}

Bytes image_of(std::uint64_t seed) {
  return random_elements(ElementType::kU8, std::size_t{1} * kImages.width * kImages.height, seed);
}

/// A child that hangs is ended by its alarm.
bool holds_in_child(const std::function<bool()>& condition) {
  const pid_t child = fork();
  if (child == 0) {
    alarm(20);
    _exit(condition() ? 0 : 1);
  }
  int status = -1;
  waitpid(child, &status, 0);
  return status == 0;
}

class EveryFamily : public testing::TestWithParam<std::string> {
 protected:
  BoundPlan plan = plan_of(GetParam());
  Bytes image = image_of(1);
  Bytes expected = result_of(plan, image);
};

INSTANTIATE_TEST_SUITE_P(OnTheCpu, EveryFamily,
                         testing::Values("smooth", "conv", "reduce", "histogram", "add", "enhance"),
                         [](const auto& each) { return each.param; });

TEST_P(EveryFamily, RunsInheritedAndNewPlansInAChildAndInItsChild) {
  const auto both_are_right = [&] {
    return result_of(plan, image) == expected && result_of(plan_of(GetParam()), image) == expected;
  };
  EXPECT_TRUE(holds_in_child([&] { return both_are_right() && holds_in_child(both_are_right); }));
  EXPECT_TRUE(both_are_right());
}

TEST_P(EveryFamily, RunsInAChildThatWasForkedDuringAnotherThreadsCall) {
  const std::jthread busy{[&](const std::stop_token& stop) {
    while (!stop.stop_requested()) result_of(plan, image);
  }};
  for (int turn = 0; turn < 4; ++turn)
    EXPECT_TRUE(holds_in_child([&] { return result_of(plan, image) == expected; }));
}

TEST_P(EveryFamily, TakesCallsFromTwoThreadsAtOnce) {
  const Bytes other_image = image_of(2);
  const Bytes other_expected = result_of(plan, other_image);
  const auto repeat = [&](const Bytes& in, const Bytes& right) {
    for (int turn = 0; turn < 8; ++turn) EXPECT_TRUE(result_of(plan, in) == right);
  };
  const std::jthread other{repeat, other_image, other_expected};
  repeat(image, expected);
}

}  // namespace
}  // namespace gtune
