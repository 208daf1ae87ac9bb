// Checks the exported Plan on a GPU against the reference.
#include <gtest/gtest.h>

#include <set>

#include "kernels/reduce/family.hpp"
#include "kernels/runtime/handles.hpp"
#include "tests/export/ordering.hpp"
#include "tests/export/reduce/plan.hpp"

namespace exported {
namespace {

constexpr std::array kPixels{Pixel::kU8, Pixel::kF16, Pixel::kF32, Pixel::kF64};
constexpr std::array kOps{Op::kSum, Op::kMin, Op::kMax};

Example example_of(const Reduction& of) {
  const std::string op{gtune::name(static_cast<gtune::reduce::Op>(of.op))};
  return {
      gtune::reduce::family(),
      {"reduce", {of.width, of.height}, static_cast<gtune::ElementType>(of.pixel), of.batch, {{"op", op}}}};
}

void expect_right(const Reduction& reduction, std::span<const Memory> memories, std::size_t offset = 0) {
  const Example example = example_of(reduction);
  const auto plan = make_plan(reduction);
  for (const Memory memory : memories) example.expect_from(*plan, memory, offset);
}

Buffer holding(Memory memory, const gtune::Bytes& bytes, std::size_t copies = 1) {
  Buffer buffer = allocate(memory, bytes.size() * copies);
  for (std::size_t i = 0; i < copies; ++i)
    copy_bytes(buffer.get() + i * bytes.size(), bytes.data(), bytes.size());
  return buffer;
}

template <class T>
T value_at(const std::byte* anywhere) {
  T value{};
  copy_bytes(&value, anywhere, sizeof value);
  return value;
}

using ReducePlan = WithGpu;

TEST_F(ReducePlan, IsRightAtTheTunedSizeInEveryKindOfMemory) {
  for (const Pixel pixel : kPixels) expect_right({pixel, Op::kSum, 1920, 1080, 1}, kMemories);
}

TEST_F(ReducePlan, IsRightAtSizesThatWereNeverTunedAndAtAnyAddress) {
  for (const Pixel pixel : kPixels) {
    for (const Op op : kOps) {
      for (const auto [width, height, batch] :
           {std::array{1, 1, 1}, {3, 1, 70001}, {67, 1, 999}, {64, 64, 33}, {513, 259, 3}}) {
        for (const std::size_t offset : {0, 1})
          expect_right({pixel, op, width, height, batch}, std::array{Memory::kDevice}, offset);
      }
      expect_right({pixel, op, 251, 99, 7}, std::span{kMemories}.subspan(1), 1);
    }
  }
}

TEST_F(ReducePlan, ADeterministicSumHasTheSameBitsInEveryCall) {
  const Reduction frame{Pixel::kF64, Op::kSum, 1919, 1079, 1, true};
  const Example example = example_of(frame);
  const std::size_t bytes = example.input().size();
  const auto plan = make_plan(frame);
  std::set<double> sums;
  for (const Memory memory : {Memory::kDevice, Memory::kPageable, Memory::kPinned}) {
    const Buffer in = holding(memory, example.input(), 3);
    const Buffer out = allocate(memory, 3 * sizeof(double));
    for (std::size_t call = 0; call < 9; ++call) {
      const std::size_t frames = memory == Memory::kDevice ? 1 : call % 3 + 1;
      check(memory == Memory::kDevice
                ? plan->run(in.get() + call % 3 * bytes, out.get(), nullptr)
                : plan->run_host(in.get(), out.get(), static_cast<std::int64_t>(frames)));
      for (std::size_t i = 0; i < frames; ++i) sums.insert(value_at<double>(out.get() + i * sizeof(double)));
    }
    EXPECT_TRUE(example.is_in(out.get()));
  }
  EXPECT_EQ(sums.size(), 1U);
}

TEST_F(ReducePlan, TwoPlansRunSideBySideInGraphsAgainAndAgain) {
  namespace runtime = gtune::runtime;
  struct Side {
    explicit Side(const Reduction& of) : example{example_of(of)}, plan{make_plan(of)} {
      check(runtime::create(stream));
      check(runtime::capture(graph, stream.get(),
                             [&] { return plan->run(in.get(), out.get(), stream.get()); }));
    }

    Example example;
    std::unique_ptr<AnyPlan> plan;
    Buffer in = holding(Memory::kDevice, example.input());
    Buffer out = allocate(Memory::kDevice, 64);
    runtime::OwnedStream stream;
    runtime::OwnedGraph graph;
  };
  const std::array sides{Side{{Pixel::kU8, Op::kSum, 1920, 1080, 8}},
                         Side{{Pixel::kU8, Op::kSum, 1920, 1079, 7}}};
  for (int call = 0; call < 1000; ++call) {
    for (const Side& side : sides) check(cudaGraphLaunch(side.graph.get(), side.stream.get()));
  }
  check(cudaDeviceSynchronize());
  for (const Side& side : sides) EXPECT_TRUE(side.example.is_in(side.out.get()));
}

TEST_F(ReducePlan, ReachesPast2To32Elements) {
  constexpr int kWidth = 65539;
  constexpr int kHeight = 65537;
  constexpr std::size_t kBytes = std::size_t{kWidth} * kHeight;
  std::size_t free_bytes = 0;
  std::size_t total_bytes = 0;
  check(cudaMemGetInfo(&free_bytes, &total_bytes));
  if (free_bytes < kBytes + (kBytes >> 3U)) GTEST_SKIP() << "the GPU has too little free memory";
  const Buffer in = allocate(Memory::kDevice, kBytes);
  const Buffer out = allocate(Memory::kDevice, kHeight * sizeof(std::uint64_t));
  check(cudaMemset(in.get(), 3, kBytes));
  check(cudaMemset(in.get() + kBytes - 1, 10, 1));
  const auto last_result = [&](const Reduction& reduction) {
    const auto plan = make_plan(reduction);
    check(plan->run(in.get(), out.get(), nullptr));
    return value_at<std::uint64_t>(out.get() + (reduction.batch - 1) * sizeof(std::uint64_t));
  };
  EXPECT_EQ(last_result({Pixel::kU8, Op::kSum, kWidth, kHeight, 1}), 3 * kBytes + 7);
  EXPECT_EQ(last_result({Pixel::kU8, Op::kSum, kWidth, 1, kHeight}), 3U * kWidth + 7);
  EXPECT_EQ(last_result({Pixel::kU8, Op::kMax, kWidth, kHeight, 1}) % 256, 10U);
}

TEST_F(ReducePlan, RefusesSizesPastItsLimits) {
  EXPECT_EQ(make_plan({Pixel::kU8, Op::kSum, 1 << 18, (1 << 18) + 1, 1})->status(), cudaErrorInvalidValue);
  EXPECT_EQ(make_plan({Pixel::kU8, Op::kSum, 0, 1, 1})->status(), cudaErrorInvalidValue);
  EXPECT_EQ(make_plan({Pixel::kU8, Op::kSum, 1, 1, 0})->status(), cudaErrorInvalidValue);
}

INSTANTIATE_TEST_SUITE_P(
    Plan, Ordering,
    testing::Values(OrderingCase{
        gtune::reduce::family, {"reduce", {1920, 1080}, gtune::ElementType::kU8, 1, {{"op", "sum"}}}, [] {
          return make_plan({Pixel::kU8, Op::kSum, 1920, 1080});
        }}));

}  // namespace
}  // namespace exported
