#include <gmock/gmock.h>

#include "kernels/histogram/enqueue.hpp"
#include "tests/kernels/devices.hpp"
#include "tests/kernels/harness/registry.hpp"
#include "tests/kernels/harness/sparse_buffer.hpp"
#include "tests/kernels/histogram/workloads.hpp"

#include "kernels/histogram/cuda/kernels.cuh"

GTUNE_HOST_KERNEL(gtune::histogram::global_atomics<unsigned char>);
GTUNE_HOST_KERNEL(gtune::histogram::shared_tables<1, 0, 16, 2>);
GTUNE_HOST_KERNEL(gtune::histogram::shared_tables<4, 0, 4, 1>);
GTUNE_HOST_KERNEL(gtune::histogram::shared_tables<2, 1, 8, 3>);
GTUNE_HOST_KERNEL(gtune::histogram::shared_tables<8, 1, 16, 4>);
GTUNE_HOST_KERNEL(gtune::histogram::shared_tables<32, 1, 16, 2>);

namespace gtune::histogram {
namespace {

using harness::Order;

Config with_tables(const char* variant, int copies, int threads, int vector, int loads, int one_launch) {
  return {{"variant", variant}, {"copies", copies}, {"threads", threads},       {"blocks_per_sm", 3},
          {"vector", vector},   {"loads", loads},   {"one_launch", one_launch}, {"counter_run", copies * 8}};
}

std::vector<Config> configs() {
  return {family().baseline(example::h100()),           with_tables("block_table", 1, 64, 16, 2, 0),
          with_tables("block_table", 1, 32, 16, 2, 1),  with_tables("warp_tables", 4, 160, 4, 1, 1),
          with_tables("lane_tables", 2, 32, 8, 3, 1),   with_tables("lane_tables", 8, 96, 16, 4, 0),
          with_tables("lane_tables", 32, 288, 16, 2, 1)};
}

class HistogramKernel : public testing::TestWithParam<Config> {
 protected:
  static void expect_right(const Workload& workload, Content content, Order order = Order::kShuffled,
                           harness::Misalignment misalignment = {}) {
    const harness::Batch inputs = images_of(content, workload);
    EXPECT_TRUE(harness::matches_reference(
        family(), workload, inputs,
        harness::run_job(family(), workload, GetParam(), inputs, {order}, misalignment)));
  }
};
INSTANTIATE_TEST_SUITE_P(Harness, HistogramKernel, testing::ValuesIn(configs()), [](const auto& each) {
  return to_text(each.param.at("variant")) + '_' + std::to_string(each.index);
});

TEST_P(HistogramKernel, GivesTheKnownCounts) {
  const KnownCase known;
  EXPECT_EQ(as_counts(harness::run_job(family(), known.workload, GetParam(), known.inputs)), known.counts);
}

TEST_P(HistogramKernel, IsRightOnEveryContentInEveryThreadOrder) {
  for (const Content content : {Content::kNoise, Content::kFlat, Content::kPhoto}) {
    for (const Order order : every<Order>()) expect_right(workload_of(211, 97, 2), content, order);
  }
}

TEST_P(HistogramKernel, IsRightWhereThreadsTakeManyVectors) {
  expect_right(workload_of(499, 401), Content::kNoise);
}

TEST_P(HistogramKernel, IsRightAroundTheSizeOfAVectorAtAnyAddress) {
  for (const int pixels : {1, 3, 15, 16, 17, 30, 31, 32, 33, 1023}) {
    for (const std::size_t offset : {0, 1, 15})
      expect_right(workload_of(pixels, 1, 3), Content::kNoise, Order::kReverse, {offset, 1});
  }
}

TEST(HistogramKernels, CoverEveryVariant) {
  for (const VariantSpace& variant : family().space(workload_of(64, 64), example::h100())) {
    EXPECT_THAT(configs(),
                testing::Contains(testing::Contains(testing::Pair("variant", Value{variant.name}))));
  }
}

TEST(HistogramKernels, MissNoImagePastAGridsLimit) {
  const Workload workload = workload_of(1, 1, runtime::kMaxGridSide + 2);
  const harness::Batch inputs = images_of(Content::kNoise, workload);
  const Config one_thread{{"variant", "global_atomics"}, {"threads", 1}};
  EXPECT_TRUE(harness::run_job(family(), workload, one_thread, inputs) ==
              harness::run_reference(family(), workload, inputs));
}

TEST(HistogramKernels, ShareNoMoreImagesThanThereAreCountersFor) {
  const harness::Options vast_gpu{.gpu = {1 << 20, harness::Options{}.gpu.shared_bytes_per_block}};
  for (const std::int64_t batch : {kMaxSharedImages, kMaxSharedImages + 1}) {
    const Workload workload = workload_of(33, 32, batch);
    const harness::Batch inputs = images_of(Content::kNoise, workload);
    EXPECT_TRUE(harness::run_job(family(), workload, with_tables("block_table", 1, 32, 16, 2, 1), inputs,
                                 vast_gpu) == harness::run_reference(family(), workload, inputs));
  }
}

/// Only the last block runs. The GPU has so many multiprocessors that this block alone handles the end of the
/// last image.
TEST(HistogramKernels, ReachTheLastPixelOfABatchPast2To32) {
  const Workload workload = workload_of(65536, 49152, 2);
  const std::size_t pixels = workload.size.elements() * workload.batch;
  const harness::SparseBuffer in{pixels};
  in.data()[pixels - 1] = std::byte{77};
  for (const Config& config :
       {family().baseline(example::h100()), with_tables("warp_tables", 4, 64, 4, 1, 0)}) {
    harness::Batch out{Bytes(std::size_t{2} * kTableBytes)};
    harness::HostBackend backend{{.gpu = {1 << 24, 1 << 16}, .last_block_only = true}};
    family().job(workload, config).enqueue(backend, {{in.data()}, {out[0].data()}}, 2, nullptr);
    EXPECT_EQ(as_counts(out)[kBins + 77], 1) << to_text(config);
  }
}

TEST(HistogramTally, KeepsTheLargestCountApartFromTheArrivals) {
  unsigned count = 0;
  Counter counter = 0;
  blockIdx = {};
  const Tally tally{&count, &counter, kBins, 3};
  tally(0, 0x80000000);
  tally(0, 0x7fffffff);
  EXPECT_EQ(count, 0);
  tally(0, 0);
  EXPECT_EQ(count, kMaxPixels);
  EXPECT_EQ(counter, 0);
}

}  // namespace
}  // namespace gtune::histogram
