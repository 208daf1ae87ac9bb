// add's exported Plan on the emulated GPU, against the reference.
#include <gtest/gtest.h>

#include "kernels/built_in.hpp"
#include "tests/export/add/plan.hpp"
#include "tests/export/example.hpp"

namespace exported {

bool is_exported_with_winners();

namespace {

constexpr int kWidth = 67;
constexpr int kHeight = 9;

Example example_of(Pixel pixel, std::int64_t frames) {
  return {gtune::add::family(), {"add", {kWidth, kHeight}, static_cast<gtune::ElementType>(pixel), frames}};
}

TEST(EmulatedPlan, ChoosesAWinnerOrElseTheDefault) {
  const auto plan = make_add_plan(Pixel::kF32, kWidth, kHeight, 1);
  ASSERT_EQ(plan->status(), cudaSuccess);
  for (const Memory memory : kMemories) {
    EXPECT_EQ(plan->choice(memory, 1).winner >= 0, is_exported_with_winners());
    EXPECT_FALSE(plan->choice(memory, 1).exact);
  }
}

TEST(EmulatedPlan, IsRightInEveryKindOfMemoryAtAnyAlignment) {
  for (const Pixel pixel : {Pixel::kU8, Pixel::kF32}) {
    const Example example = example_of(pixel, 2);
    const auto plan = make_add_plan(pixel, kWidth, kHeight, 2);
    for (const Memory memory : kMemories) {
      for (const std::size_t offset : {0, 1}) example.expect_from(*plan, memory, offset);
    }
  }
}

TEST(EmulatedPlan, TakesMoreFramesFromTheHostThanItsBatch) {
  const auto plan = make_add_plan(Pixel::kU8, kWidth, kHeight, 1);
  for (const Memory memory : {Memory::kPageable, Memory::kPinned, Memory::kManaged})
    example_of(Pixel::kU8, 7).expect_from(*plan, memory);
}

TEST(EmulatedPlan, ACapturedCallRunsWhenItsGraphIsLaunched) {
  const Example example = example_of(Pixel::kF32, 1);
  const auto plan = make_add_plan(Pixel::kF32, kWidth, kHeight, 1);
  const gtune::Bytes zeros(example.output_bytes());
  std::vector<Buffer> buffers;
  for (const gtune::Bytes& bytes : {example.inputs()[0], example.inputs()[1], zeros})
    copy_bytes(buffers.emplace_back(allocate(Memory::kDevice, bytes.size())).get(), bytes.data(),
               bytes.size());

  cudaStream_t stream = nullptr;
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t executable = nullptr;
  check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  check(plan->run({buffers[0].get(), buffers[1].get()}, buffers[2].get(), stream));
  check(cudaStreamEndCapture(stream, &graph));
  check(cudaGraphInstantiate(&executable, graph, 0));
  check(cudaGraphDestroy(graph));
  EXPECT_FALSE(example.is_in(buffers[2].get()));
  check(cudaGraphLaunch(executable, stream));
  EXPECT_TRUE(example.is_in(buffers[2].get()));
  check(cudaGraphExecDestroy(executable));
  check(cudaStreamDestroy(stream));
}

TEST(EmulatedPlan, RefusesBadSizesAndBuffers) {
  EXPECT_EQ(make_add_plan(Pixel::kU8, 0, 16, 1)->status(), cudaErrorInvalidValue);
  const auto plan = make_add_plan(Pixel::kU8, 16, 16, 1);
  const Buffer gpu = allocate(Memory::kDevice, 512);
  std::byte* first = gpu.get();
  std::byte* second = first + 256;
  EXPECT_EQ(plan->run({first, second}, second, nullptr), cudaErrorInvalidValue);
  EXPECT_EQ(plan->run({first, nullptr}, second, nullptr), cudaErrorInvalidValue);
  EXPECT_EQ(plan->run_host({first, first}, second, 1), cudaErrorInvalidValue);
  EXPECT_EQ(plan->run({first, first}, second, nullptr), cudaSuccess);
}

}  // namespace
}  // namespace exported
