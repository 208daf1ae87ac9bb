#include <gmock/gmock.h>

#include <complex>
#include <set>

#include "kernels/common/intrinsics.cuh"
#include "tests/kernels/harness/device_buffer.hpp"
#include "tests/kernels/harness/host_backend.hpp"
#include "tests/kernels/harness/registry.hpp"

namespace gtune::harness {
namespace {

using runtime::Geometry;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

unsigned flat(const Index& at, const Index& size) { return (at.z * size.y + at.y) * size.x + at.x; }

__global__ void count_visits(int* out) {
  ++out[flat(blockIdx, gridDim) * blockDim.x * blockDim.y * blockDim.z + flat(threadIdx, blockDim)];
}

/// The shuffle in the middle makes the lanes of a warp meet, but must not hold back other warps.
template <bool Barrier>
__global__ void read_next_warp(int* out) {
  shared_memory<int>()[threadIdx.x] = 7;
  from_lane(0, 0);
  if (Barrier) sync_block();
  out[threadIdx.x] = shared_memory<int>()[(threadIdx.x + kWarpSize) % blockDim.x];
}

template <bool Barrier>
__global__ void read_next_lane(int* out) {
  shared_memory<int>()[threadIdx.x] = 7;
  if (Barrier) sync_warp();
  out[threadIdx.x] = shared_memory<int>()[threadIdx.x ^ 1U];
}

__global__ void race(int* out) { *out = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x); }
__global__ void rotate_lanes(int* out) {
  const auto thread = static_cast<int>(threadIdx.x);
  out[thread] = from_lane(thread, thread + 1);
}
__global__ void read_then_write_shared(int* out) {
  out[blockIdx.x] = std::exchange(*shared_memory<int>(), 7);
}
__global__ void leave_before_barrier(int* out) {
  if (threadIdx.x % 3 == 0) return;
  sync_block();
  ++*out;
}
__global__ void shuffle_in_a_branch(int* out) {
  if (threadIdx.x == 40) *out = from_lane(1, 0);
  sync_block();
}
__global__ void barrier_in_a_branch(int* out) {
  if (threadIdx.x < 5) sync_block();
  *out = from_lane(1, 0);
}
__global__ void store_off_boundary(int* out) { store_whole(out + 1, Vector<int, 4>{}); }

GTUNE_HOST_KERNEL(count_visits);
GTUNE_HOST_KERNEL(read_next_warp<true>);
GTUNE_HOST_KERNEL(read_next_warp<false>);
GTUNE_HOST_KERNEL(read_next_lane<true>);
GTUNE_HOST_KERNEL(read_next_lane<false>);
GTUNE_HOST_KERNEL(race);
GTUNE_HOST_KERNEL(rotate_lanes);
GTUNE_HOST_KERNEL(read_then_write_shared);
GTUNE_HOST_KERNEL(leave_before_barrier);
GTUNE_HOST_KERNEL(shuffle_in_a_branch);
GTUNE_HOST_KERNEL(barrier_in_a_branch);
GTUNE_HOST_KERNEL(store_off_boundary);

/// Launches on `count` zeros.
std::vector<int> run(const char* kernel, const Geometry& geometry, std::size_t count,
                     const Options& options = {}) {
  const DeviceBuffer out{Bytes(count * sizeof(int))};
  HostBackend{options}.launch({"", kernel}, geometry, nullptr, out.data());
  return {out.as<int>(), out.as<int>() + count};
}

constexpr Geometry kTwoWarps{{}, {64}, 64 * sizeof(int)};

class InEveryOrder : public testing::TestWithParam<Order> {};
INSTANTIATE_TEST_SUITE_P(Harness, InEveryOrder, testing::ValuesIn(every<Order>()),
                         [](const auto& each) { return std::string{name(each.param)}; });

TEST_P(InEveryOrder, EveryThreadOfEveryBlockRunsOnce) {
  EXPECT_THAT(run("count_visits", {{2, 3, 4}, {5, 7, 2}}, 1680, {GetParam()}), Each(1));
}

TEST_P(InEveryOrder, AMissingBlockBarrierShows) {
  EXPECT_THAT(run("read_next_warp<true>", kTwoWarps, 64, {GetParam()}), Each(7));
  EXPECT_THAT(run("read_next_warp<false>", kTwoWarps, 64, {GetParam()}), testing::Contains(-1));
}

TEST_P(InEveryOrder, AMissingWarpBarrierShows) {
  EXPECT_THAT(run("read_next_lane<true>", kTwoWarps, 64, {GetParam()}), Each(7));
  EXPECT_THAT(run("read_next_lane<false>", kTwoWarps, 64, {GetParam()}), testing::Contains(-1));
}

TEST_P(InEveryOrder, AShuffleWrapsWithinItsWarpAndGetsGarbageFromAnAbsentLane) {
  const std::vector<int> out = run("rotate_lanes", {{}, {34}}, 34, {GetParam()});
  EXPECT_THAT((std::array{out[0], out[31], out[32], out[33]}), ElementsAre(1, 0, 33, -1));
}

TEST_P(InEveryOrder, ABarrierDoesNotWaitForThreadsThatReturned) {
  EXPECT_THAT(run("leave_before_barrier", {{}, {96}}, 1, {GetParam()}), ElementsAre(64));
}

TEST_P(InEveryOrder, ADeadlockIsReportedAndTheNextLaunchWorks) {
  for (const char* kernel : {"shuffle_in_a_branch", "barrier_in_a_branch"}) {
    EXPECT_THAT([&] { run(kernel, kTwoWarps, 1, {GetParam()}); },
                ThrowsMessage<LaunchError>(HasSubstr(std::string{kernel} + ": deadlock")));
    EXPECT_THAT(run("read_next_warp<true>", kTwoWarps, 64, {GetParam()}), Each(7));
  }
}

TEST(Harness, ARaceBetweenLanesWarpsOrBlocksEndsDifferentlyInEachOrder) {
  for (const Geometry& geometry : {Geometry{{}, {32}}, Geometry{{}, {1024}}, Geometry{{100}, {}}}) {
    std::set<int> winners;
    for (const Order order : every<Order>()) winners.insert(run("race", geometry, 1, {order})[0]);
    EXPECT_EQ(winners.size(), 3);
  }
}

TEST(Harness, TheSeedDecidesAShuffledOrder) {
  const auto winner = [](unsigned seed) { return run("race", {{50}, {64}}, 1, {Order::kShuffled, seed}); };
  EXPECT_EQ(winner(5), winner(5));
  EXPECT_NE(winner(5), winner(6));
}

TEST(Harness, EachBlockFindsGarbageInSharedMemory) {
  EXPECT_THAT(run("read_then_write_shared", {{3}, {}, sizeof(int)}, 3), Each(-1));
}

TEST(Harness, RefusesWhatAGpuWould) {
  const auto refuses = [](const Geometry& geometry, const char* reason) {
    EXPECT_THAT([&] { run("race", geometry, 1); }, ThrowsMessage<LaunchError>(HasSubstr(reason)));
  };
  refuses({{}, {32, 33}}, "threads per block is 1056");
  refuses({{}, {1, 1, 65}}, "block.z");
  refuses({{0}, {}}, "grid.x");
  refuses({{1, 65536}, {}}, "grid.y");
  refuses({{1, 1, 65536}, {}}, "grid.z");
  refuses({{}, {}, Options{}.gpu.shared_bytes_per_block + 1}, "shared memory");
}

TEST(Harness, NamesAKernelThatWasNotCompiled) {
  EXPECT_THAT([] { run("absent<1>", {}, 1); }, ThrowsMessage<LaunchError>(HasSubstr("absent<1>")));
}

TEST(Harness, TransformsEachArrayOfABatchForwards) {
  // 4 x 2 arrays: an impulse at x = 1, and one at y = 1.
  std::vector<std::complex<float>> data(16);
  data[1] = data[12] = 1;
  HostBackend{}.fft({4, 2, 2}, data.data(), nullptr);
  const std::complex<float> i{0, 1};
  const std::vector<std::complex<float>> expected{1, -i, -1, i, 1, -i, -1, i, 1, 1, 1, 1, -1, -1, -1, -1};
  for (std::size_t bin = 0; bin < data.size(); ++bin)
    EXPECT_LT(std::abs(data[bin] - expected[bin]), 1e-6) << bin;
}

TEST(HarnessDeathTest, AnOverrunOfGlobalOrSharedMemoryIsFatal) {
  EXPECT_DEATH(run("count_visits", {{}, {33}}, 32), "heap-buffer-overflow");
  EXPECT_DEATH(run("read_next_lane<true>", {{}, {32}, 31 * sizeof(int)}, 32), "heap-buffer-overflow");
}

TEST(HarnessDeathTest, AMisalignedVectorIsFatal) {
  EXPECT_DEATH(run("store_off_boundary", {}, 8), "misaligned address");
}

}  // namespace
}  // namespace gtune::harness
