// Checks the exported Plan on a GPU against the reference.
#include <gtest/gtest.h>

#include <algorithm>

#include "kernels/runtime/pipeline.hpp"
#include "kernels/smooth/family.hpp"
#include "tests/export/ordering.hpp"
#include "tests/export/smooth/plan.hpp"

namespace exported {
namespace {

using gtune::ElementType;

constexpr std::array kPixels{Pixel::kU8, Pixel::kMatlabU8, Pixel::kF16, Pixel::kF32, Pixel::kF64};

gtune::Workload workload_of(const Shape& shape, std::int64_t frames) {
  constexpr std::array kPrecisions{ElementType::kU8, ElementType::kU8, ElementType::kF16, ElementType::kF32,
                                   ElementType::kF64};
  return {"smooth",
          {shape.width, shape.height},
          kPrecisions.at(static_cast<std::size_t>(shape.pixel)),
          frames,
          {{"rounds", shape.rounds}, {"arithmetic", shape.pixel == Pixel::kMatlabU8 ? "matlab" : "rounded"}}};
}

struct SmoothExample : Example {
  SmoothExample(const Shape& of, std::int64_t frames)
      : Example{gtune::smooth::family(), workload_of(of, frames)}, shape{of} {}

  Shape shape;
};

using Plan = WithGpu;

TEST_F(Plan, IsRightAtTheTunedSizeInEveryKindOfMemory) {
  for (const Pixel pixel : kPixels) {
    const SmoothExample example{{pixel, 1920, 1080, 10, 1}, 1};
    const auto plan = make_plan(example.shape);
    for (const Memory memory : kMemories) example.expect_from(*plan, memory);
  }
}

TEST_F(Plan, IsRightAtSizesAndRoundsThatWereNeverTuned) {
  for (const Pixel pixel : kPixels) {
    for (const Shape& shape :
         {Shape{pixel, 1, 1, 3, 1}, Shape{pixel, 1, 77, 0, 2}, Shape{pixel, 5, 3, 10, 16},
          Shape{pixel, 64, 64, 10, 16}, Shape{pixel, 513, 259, 10, 16}, Shape{pixel, 496, 131, 25, 4},
          Shape{pixel, 250, 301, 7, 1}}) {
      const SmoothExample example{shape, shape.batch};
      const auto plan = make_plan(shape);
      for (const Memory memory : kMemories) example.expect_from(*plan, memory);
    }
  }
}

TEST_F(Plan, TakesUnalignedPointers) {
  for (const Pixel pixel : kPixels) {
    for (const std::int64_t batch : {1, 16}) {
      const SmoothExample example{{pixel, 512, 96, 10, batch}, batch};
      const auto plan = make_plan(example.shape);
      for (const Memory memory : kMemories) example.expect_from(*plan, memory, 1);
    }
  }
}

TEST_F(Plan, StreamsAnyNumberOfFramesWhateverItsBatch) {
  const Shape shape{Pixel::kU8, 1280, 720, 10, 1};
  const auto plan = make_plan(shape);
  for (const std::int64_t frames : {3, 23, 1, 8}) {
    const SmoothExample example{shape, frames};
    for (const Memory memory : {Memory::kPageable, Memory::kPinned}) example.expect_from(*plan, memory);
  }
}

TEST_F(Plan, RefusesBuffersThatWouldGiveAWrongAnswer) {
  const auto plan = make_plan({Pixel::kU8, 16, 16, 2, 1});
  const Buffer gpu = allocate(Memory::kDevice, 512);
  const Buffer host = allocate(Memory::kPageable, 512);
  EXPECT_EQ(plan->run(gpu.get(), gpu.get(), nullptr), cudaErrorInvalidValue);
  EXPECT_EQ(plan->run(gpu.get(), gpu.get() + 255, nullptr), cudaErrorInvalidValue);
  EXPECT_EQ(plan->run(nullptr, gpu.get(), nullptr), cudaErrorInvalidValue);
  EXPECT_EQ(plan->run_host(host.get(), host.get(), 1), cudaErrorInvalidValue);
  EXPECT_EQ(plan->run_host(gpu.get(), host.get(), 1), cudaErrorInvalidValue);
  EXPECT_EQ(plan->run_host(host.get(), host.get() + 256, -1), cudaErrorInvalidValue);
  EXPECT_EQ(plan->run_host(host.get(), host.get() + 256, 1), cudaSuccess);
}

TEST_F(Plan, TwoPlansRunSideBySideInOneGraph) {
  const std::array examples{SmoothExample{{Pixel::kF32, 640, 480, 25, 1}, 1},
                            SmoothExample{{Pixel::kF32, 333, 200, 14, 1}, 1}};
  std::vector<std::unique_ptr<AnyPlan>> plans;
  std::vector<Buffer> ins;
  std::vector<Buffer> outs;
  for (const SmoothExample& example : examples) {
    plans.push_back(make_plan(example.shape));
    outs.push_back(allocate(Memory::kDevice, example.input().size()));
    copy_bytes(ins.emplace_back(allocate(Memory::kDevice, example.input().size())).get(),
               example.input().data(), example.input().size());
  }
  gtune::runtime::OwnedStream stream;
  gtune::runtime::OwnedGraph graph;
  check(gtune::runtime::create(stream));
  check(gtune::runtime::capture(graph, stream.get(), [&] {
    GTUNE_TRY(plans[0]->run(ins[0].get(), outs[0].get(), stream.get()));
    return plans[1]->run(ins[1].get(), outs[1].get(), stream.get());
  }));
  check(cudaGraphLaunch(graph.get(), stream.get()));
  check(cudaStreamSynchronize(stream.get()));
  EXPECT_TRUE(examples[0].is_in(outs[0].get()));
  EXPECT_TRUE(examples[1].is_in(outs[1].get()));
}

TEST_F(Plan, AGraphStaysRightWhenItsBuffersAreFreedAndComeBackAtTheSameAddress) {
  namespace runtime = gtune::runtime;
  constexpr std::size_t kBytes = 4 << 20;
  const auto pass_through = [](runtime::Backend& on, const runtime::Buffers& buffers, std::int64_t items,
                               cudaStream_t stream) {
    on.copy(buffers.outputs[0], buffers.inputs[0], kBytes * items, stream);
  };
  runtime::CudaBackend backend{{}};
  runtime::Host host;
  runtime::Pipeline pipeline{
      backend, host, {{kBytes}, {kBytes}, 0, pass_through}, {runtime::Mode::kPinned, 1, 2, true}};
  check(pipeline.allocate());
  const Buffer registered = allocate(Memory::kPageable, 4 * kBytes);
  for (int life = 1; life <= 8; ++life) {
    Buffer memory = registered;
    if (life <= 4) memory = allocate(Memory::kPinned, 4 * kBytes);
    if (life > 4) check(cudaHostRegister(memory.get(), 4 * kBytes, cudaHostRegisterDefault));
    std::fill_n(memory.get(), 2 * kBytes, static_cast<std::byte>(life));
    ASSERT_EQ(pipeline.run({{memory.get()}, {memory.get() + 2 * kBytes}}, 2), cudaSuccess) << life;
    EXPECT_TRUE(std::equal(memory.get(), memory.get() + 2 * kBytes, memory.get() + 2 * kBytes)) << life;
    if (life > 4) check(cudaHostUnregister(memory.get()));
  }
}

TEST_F(Plan, SaysWhatItChose) {
  const Choice tuned = make_plan({Pixel::kF32, 1920, 1080, 10, 1})->choice(Memory::kDevice, 1);
  const Choice near = make_plan({Pixel::kF32, 2048, 1080, 10, 1})->choice(Memory::kDevice, 1);
  EXPECT_GE(tuned.winner, 0);
  EXPECT_EQ(near.winner, tuned.winner);
  EXPECT_FALSE(near.exact);
  EXPECT_NE(make_plan({Pixel::kF32, 1920, 1080, 10, 16})->choice(Memory::kDevice, 16).winner, tuned.winner);
  EXPECT_EQ(make_plan({Pixel::kF32, 8192, 8192, 10, 1})->choice(Memory::kDevice, 1).winner,
            make_plan({Pixel::kF32, 1920, 1080, 10, 16})->choice(Memory::kDevice, 16).winner);
  EXPECT_EQ(make_plan({Pixel::kMatlabU8, 1920, 1080, 10, 1})->choice(Memory::kDevice, 1).winner, -1);
}

/// Smoothing stacked copies of one wrapping image gives copies of its answer, both as a batch and as one tall
/// image.
void expect_reach_past_2_to_31_elements(int rounds) {
  const SmoothExample example{{Pixel::kU8, 4096, 250, rounds, 1}, 1};
  constexpr int kCopies = 2200;
  const std::size_t bytes = example.input().size();
  std::size_t free_bytes = 0;
  std::size_t total_bytes = 0;
  check(cudaMemGetInfo(&free_bytes, &total_bytes));
  if (free_bytes < 4 * bytes * kCopies) GTEST_SKIP() << "the GPU has too little free memory";
  const Buffer in = allocate(Memory::kDevice, bytes * kCopies);
  const Buffer out = allocate(Memory::kDevice, bytes * kCopies);
  copy_bytes(in.get(), example.input().data(), bytes);
  for (std::size_t done = 1; done < kCopies; done *= 2)
    copy_bytes(in.get() + done * bytes, in.get(), std::min(done, kCopies - done) * bytes);

  for (const Shape& shape :
       {Shape{Pixel::kU8, 4096, 250, rounds, kCopies}, Shape{Pixel::kU8, 4096, 250 * kCopies, rounds, 1}}) {
    check(cudaMemset(out.get(), 0xff, bytes * kCopies));
    const auto plan = make_plan(shape);
    ASSERT_EQ(plan->run(in.get(), out.get(), nullptr), cudaSuccess);
    for (const std::size_t index : {0, 1048, 2097, kCopies - 1})
      EXPECT_TRUE(example.is_in(out.get() + index * bytes));
  }
}

TEST_F(Plan, StripsReachPast2To31Elements) { expect_reach_past_2_to_31_elements(10); }

/// The header has strips for ten rounds only.
TEST_F(Plan, TilesReachPast2To31Elements) { expect_reach_past_2_to_31_elements(9); }

TEST_F(Plan, NeitherOverflowsNorLosesTinyPixels) {
  for (const Pixel pixel : {Pixel::kF16, Pixel::kF32, Pixel::kF64}) {
    for (const Shape& shape : {Shape{pixel, 1920, 1080, 10, 1},
                               {pixel, 1920, 1080, 10, 4},
                               {pixel, 513, 259, 25, 2},
                               {pixel, 5, 3, 1, 2}}) {
      const gtune::Family& family = gtune::smooth::family();
      const gtune::Workload workload = workload_of(shape, shape.batch);
      const auto plan = make_plan(shape);
      for (const gtune::Pattern& pattern : gtune::smooth::patterns_for(workload)) {
        SCOPED_TRACE(pattern.name);
        Example{family, workload, inputs_of(family.signature(workload), pattern, shape.batch, 1)}.expect_from(
            *plan, Memory::kDevice);
      }
    }
  }
}

constexpr Shape kTwoPasses{Pixel::kU8, 320, 240, 20, 1};

INSTANTIATE_TEST_SUITE_P(Plan, Ordering,
                         testing::Values(OrderingCase{gtune::smooth::family, workload_of(kTwoPasses, 1),
                                                      [] { return make_plan(kTwoPasses); }}));

}  // namespace
}  // namespace exported
