// The kernel rules on made-up facts, mostly without counters.
#include <cuda_occupancy.h>
#include <gmock/gmock.h>

#include "profiler/analysis/kernel_findings.hpp"
#include "tests/profiler/analysis/recorded_kernels.hpp"

namespace gtune {
namespace {

using enum FindingId;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

KernelFacts launch_of(std::int64_t blocks, std::int64_t threads = 1024, double time_us = 1000) {
  return {.name = "kernel", .time_us = time_us, .launch = LaunchShape{{blocks, 1, 1}, {threads, 1, 1}, 32}};
}

KernelFacts with_roofline(KernelFacts kernel, double share, const std::string& resource) {
  kernel.roofline = RooflineBound{share * kernel.time_us, resource};
  return kernel;
}

Finding first_on_h100(const KernelFacts& kernel) { return kernel_findings(kernel, h100(), {}).at(0); }

TEST(KernelRules, TheRooflineBoundTellsAtLimitFromBoundFromUnknown) {
  const KernelFacts kernel = launch_of(132000);
  EXPECT_THAT(ids_on_h100(with_roofline(kernel, 0.91, "L2")), ElementsAre(kAtLimit));
  EXPECT_THAT(ids_on_h100(with_roofline(kernel, 0.89, "L2")), ElementsAre(kMemoryBound));
  EXPECT_THAT(ids_on_h100(with_roofline(kernel, 0.61, "arithmetic")), ElementsAre(kComputeBound));
  EXPECT_THAT(ids_on_h100(with_roofline(kernel, 0.59, "memory")), IsEmpty());
  EXPECT_THAT(undecidable(with_roofline(kernel, 0.59, "memory")), testing::Contains(kLatencyBound));
  EXPECT_DOUBLE_EQ(first_on_h100(with_roofline(kernel, 0.7, "memory")).after_us, 700);
}

TEST(KernelRules, AKernelFarBelowItsRooflineBoundIsNotAtThePeak) {
  EXPECT_THAT(first_on_h100(with_roofline(launch_of(132000), 1.04, "memory")).claim, HasSubstr("104%"));
  EXPECT_THAT(ids_on_h100(with_roofline(launch_of(132000), 23.69, "memory")), IsEmpty());
}

TEST(KernelRules, AtItsRooflineBoundNoBottleneckCounts) {
  const KernelFacts kernel = with_roofline(recorded_kernels().at("uncoalesced slow"), 0.95, "memory");
  EXPECT_THAT(ids_on_h100(kernel), ElementsAre(kAtLimit));
  EXPECT_THAT(undecidable(kernel), IsEmpty());
}

TEST(KernelRules, AFullMemoryIsNoLimitWhenTheRooflineBoundNeedsFarLessOfIt) {
  EXPECT_THAT(ids_on_h100(with_roofline(recorded_kernels().at("torch add"), 0.1, "memory")),
              ElementsAre(kMemoryBound));
}

TEST(KernelRules, ASmallGridRecoversTheIdleMultiprocessorsDownToTheRooflineBound) {
  EXPECT_THAT(ids_on_h100(launch_of(33)), ElementsAre(kSmallGrid));
  EXPECT_DOUBLE_EQ(first_on_h100(launch_of(33)).after_us, 250);
  EXPECT_DOUBLE_EQ(first_on_h100(with_roofline(launch_of(33), 0.5, "memory")).after_us, 500);
  EXPECT_THAT(ids_on_h100(launch_of(128)), IsEmpty());
  EXPECT_THAT(ids_on_h100(launch_of(1, 256, 3)), IsEmpty());
}

TEST(KernelRules, ATailCountsOnlyAfterFewWaves) {
  EXPECT_THAT(ids_on_h100(launch_of(265)), ElementsAre(kTailWave));
  EXPECT_NEAR(first_on_h100(launch_of(265)).speedup(), 1.5, 0.01);
  EXPECT_THAT(ids_on_h100(launch_of(264)), IsEmpty());
  EXPECT_THAT(ids_on_h100(launch_of(2641)), IsEmpty());
}

TEST(KernelRules, BlocksThatEndUnevenlyAreATailToo) {
  KernelFacts kernel = recorded_kernels().at("tail_wave slow");
  kernel.launch->grid[0] = 264;
  EXPECT_THAT(first_on_h100(kernel).claim, HasSubstr("unevenly"));
}

TEST(KernelRules, LowOccupancyAloneIsNoFinding) {
  KernelFacts kernel = launch_of(13200, 128);
  kernel.launch->registers = 255;
  EXPECT_THAT(ids_on_h100(kernel), IsEmpty());
}

TEST(KernelRules, TheCompilersSpillsCountUnlessCountersShowThemUnused) {
  KernelFacts kernel = recorded_kernels().at("plain_copy<float>");
  kernel.spill_bytes = 400;
  EXPECT_THAT(ids_on_h100(kernel), ElementsAre(kMemoryBound));
  kernel.counters.clear();
  EXPECT_THAT(ids_on_h100(kernel), ElementsAre(kRegisterSpill));
  kernel.spill_bytes = 16;
  EXPECT_THAT(ids_on_h100(kernel), IsEmpty());
}

TEST(KernelRules, ConstantsCountOnceTheyOutgrowTheCache) {
  KernelFacts kernel = launch_of(132000);
  kernel.constant_bytes = 15 * 15 * 4;
  EXPECT_THAT(ids_on_h100(kernel), IsEmpty());
  kernel.constant_bytes = 31 * 31 * 4;
  EXPECT_THAT(ids_on_h100(kernel), ElementsAre(kConstantCache));
}

TEST(KernelRules, DoublesCostMoreOnADesktopGpu) {
  KernelFacts kernel = with_roofline(launch_of(132000), 0.8, "arithmetic");
  kernel.precision = ElementType::kF64;
  EXPECT_EQ(first_on_h100(kernel).id, kFp64Bound);
  EXPECT_DOUBLE_EQ(first_on_h100(kernel).after_us, 600);
  DeviceInfo desktop = h100();
  desktop.compute_capability = 89;
  EXPECT_DOUBLE_EQ(kernel_findings(kernel, desktop, {}).at(0).after_us, 212.5);
}

TEST(KernelRules, ALaunchAloneDecidesOnlyItsShape) {
  EXPECT_THAT(undecidable(launch_of(1)),
              ElementsAre(kMemoryBound, kComputeBound, kLatencyBound, kLowOccupancy, kRegisterSpill,
                          kUncoalesced, kBankConflicts, kDivergence, kFp64Bound, kConstantCache, kAtLimit));
  EXPECT_THAT(ids_on_h100({.name = "kernel", .time_us = 100}), IsEmpty());
}

TEST(Occupancy, NamesTheLimitingResourceAndAllowsOptInSharedMemory) {
  const auto on_h100 = [](int threads, int registers, int shared_bytes) {
    const Occupancy occupancy =
        occupancy_of({{1, 1, 1}, {threads, 1, 1}, registers, 0, shared_bytes}, h100()).value_or(Occupancy{});
    return std::tuple{occupancy.blocks, occupancy.warps, occupancy.limiter};
  };
  EXPECT_EQ(on_h100(256, 32, 0), std::tuple(8, 64, Limiter::kWarps));
  EXPECT_EQ(on_h100(32, 32, 0), std::tuple(32, 32, Limiter::kBlocks));
  EXPECT_EQ(on_h100(128, 255, 0), std::tuple(2, 8, Limiter::kRegisters));
  EXPECT_EQ(on_h100(100, 32, 227 * 1024), std::tuple(1, 4, Limiter::kSharedMemory));
  EXPECT_EQ(std::get<0>(on_h100(100, 32, 228 * 1024)), 0);
  EXPECT_FALSE(occupancy_of({}, {.compute_capability = 990}));
}

TEST(Occupancy, AgreesWithTheToolkitsCalculator) {
  struct Chip {
    int compute_capability;
    int threads;
    std::size_t shared_kib;
  };
  for (const Chip chip : {Chip{75, 1024, 64}, Chip{80, 2048, 164}, Chip{86, 1536, 100}, Chip{89, 1536, 100},
                          Chip{90, 2048, 228}, Chip{100, 2048, 228}, Chip{120, 1536, 100}}) {
    cudaOccDeviceProp device;
    device.computeMajor = chip.compute_capability / 10;
    device.computeMinor = chip.compute_capability % 10;
    device.maxThreadsPerBlock = 1024;
    device.maxThreadsPerMultiprocessor = chip.threads;
    device.regsPerBlock = device.regsPerMultiprocessor = 65536;
    device.warpSize = 32;
    device.sharedMemPerBlock = device.sharedMemPerBlockOptin = 49152;
    device.sharedMemPerMultiprocessor = chip.shared_kib * 1024;
    device.reservedSharedMemPerBlock = chip.compute_capability >= 80 ? 1024 : 0;
    device.numSms = 1;
    for (const int threads : {8, 32, 100, 256, 384, 1024}) {
      for (const int registers : {16, 37, 64, 168, 255}) {
        for (const int shared_bytes : {0, 100, 8704, 45056}) {
          cudaOccFuncAttributes function;
          function.maxThreadsPerBlock = 1024;
          function.numRegs = registers;
          function.sharedSizeBytes = static_cast<std::size_t>(shared_bytes);
          const cudaOccDeviceState state;
          cudaOccResult expected{};
          ASSERT_EQ(
              cudaOccMaxActiveBlocksPerMultiprocessor(&expected, &device, &function, &state, threads, 0),
              CUDA_OCC_SUCCESS);
          const std::optional<Occupancy> occupancy =
              occupancy_of({{1, 1, 1}, {threads, 1, 1}, registers, 0, shared_bytes},
                           {.compute_capability = chip.compute_capability});
          EXPECT_EQ(occupancy.value_or(Occupancy{}).blocks, expected.activeBlocksPerMultiprocessor)
              << chip.compute_capability << ": " << threads << " threads, " << registers << " registers, "
              << shared_bytes << " bytes";
        }
      }
    }
  }
}

}  // namespace
}  // namespace gtune
