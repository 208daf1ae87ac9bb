// Checks the exported Plan on a GPU against the reference.
#include "tests/export/histogram/plan.hpp"

#include <gtest/gtest.h>

#include "kernels/histogram/family.hpp"
#include "kernels/histogram/problem.hpp"
#include "tests/export/ordering.hpp"

namespace exported {
namespace {

constexpr std::array kContents{Content::kNoise, Content::kFlat, Content::kPhoto};

Example example_of(int width, int height, std::int64_t frames, Content content) {
  const char* data = std::array{"noise", "flat", "photo"}.at(static_cast<std::size_t>(content));
  return {gtune::histogram::family(),
          {"histogram", {width, height}, gtune::ElementType::kU8, frames, {{"data", data}}}};
}

using HistogramPlan = WithGpu;

TEST_F(HistogramPlan, CountsAnyContentWhicheverItWasMadeFor) {
  for (const Content made_for : kContents) {
    const auto plan = make_histogram_plan(1920, 1080, 1, made_for);
    for (const Content given : kContents) {
      const Example example = example_of(1920, 1080, 1, given);
      for (const Memory memory : kMemories) example.expect_from(*plan, memory);
    }
  }
}

TEST_F(HistogramPlan, IsRightAtSizesThatWereNeverTunedAndAtOddAddresses) {
  for (const auto& [width, height, batch] :
       {std::array{1, 1, 1}, {5, 3, 16}, {513, 259, 7}, {64, 64, 1500}}) {
    const Example example = example_of(width, height, batch, Content::kPhoto);
    const auto plan = make_histogram_plan(width, height, batch, Content::kPhoto);
    for (const Memory memory : kMemories) example.expect_from(*plan, memory, 1);
  }
  example_of(3, 2, 70'000, Content::kNoise)
      .expect_from(*make_histogram_plan(3, 2, 70'000, Content::kNoise), Memory::kDevice);
}

TEST_F(HistogramPlan, StreamsAnyNumberOfFramesWhateverItsBatch) {
  const auto plan = make_histogram_plan(1280, 720, 1, Content::kPhoto);
  for (const int frames : {23, 1, 6}) {
    const Example example = example_of(1280, 720, frames, Content::kPhoto);
    for (const Memory memory : {Memory::kPageable, Memory::kPinned}) example.expect_from(*plan, memory);
  }
}

TEST_F(HistogramPlan, CountsTheLargestFlatImageAndRefusesALargerOne) {
  EXPECT_EQ(make_histogram_plan(65536, 65536, 1, Content::kPhoto)->status(), cudaErrorInvalidValue);

  constexpr auto kPixels = static_cast<std::size_t>(gtune::histogram::kMaxPixels);
  std::size_t free_bytes = 0;
  std::size_t all_bytes = 0;
  check(cudaMemGetInfo(&free_bytes, &all_bytes));
  if (free_bytes < kPixels + (1U << 28U)) GTEST_SKIP() << "the GPU has no room for 4 GB";
  std::array<std::uint32_t, gtune::histogram::kBins> counts{};
  const Buffer in = allocate(Memory::kDevice, kPixels);
  const Buffer out = allocate(Memory::kDevice, sizeof counts);
  check(cudaMemset(in.get(), 9, kPixels));
  ASSERT_EQ(make_histogram_plan(65535, 65537, 1, Content::kPhoto)->run(in.get(), out.get(), nullptr),
            cudaSuccess);
  copy_bytes(counts.data(), out.get(), sizeof counts);
  decltype(counts) expected{};
  expected[9] = kPixels;
  EXPECT_EQ(counts, expected);
}

INSTANTIATE_TEST_SUITE_P(Plan, Ordering,
                         testing::Values(OrderingCase{
                             gtune::histogram::family,
                             {"histogram", {1280, 720}, gtune::ElementType::kU8, 1, {{"data", "photo"}}},
                             [] { return make_histogram_plan(1280, 720, 1, Content::kPhoto); }}));

}  // namespace
}  // namespace exported
