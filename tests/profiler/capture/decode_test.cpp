#include "profiler/capture/decode.hpp"

#include <cupti_version.h>
#include <gtest/gtest.h>

#include <array>

namespace gtune {
namespace {

// Newer than the layout that `decode` reads, where the headers have one.
#if CUPTI_API_VERSION >= 130000
using KernelRecord = CUpti_ActivityKernel10;
#else
using KernelRecord = CUpti_ActivityKernel9;
#endif

constexpr std::array kCallNames{"cudaMemcpyAsync_v3020", "cudaGraphLaunch_ptsz_v10000",
                                "__cudaLaunchKernel_v13000"};

CUptiResult name_call(CUpti_CallbackDomain /*domain*/, std::uint32_t id, const char** name) {
  if (id >= kCallNames.size()) return CUPTI_ERROR_INVALID_PARAMETER;
  *name = kCallNames[id];
  return CUPTI_SUCCESS;
}

template <typename Layout>
std::optional<ActivityRecord> decoded(const Layout& record) {
  return decode(reinterpret_cast<const CUpti_Activity&>(record), name_call);
}

/// With its name as a trace shows it.
ActivityRecord kernel_named(const char* name) {
  ActivityRecord kernel = decoded(KernelRecord{.kind = CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL,
                                               .start = 100,
                                               .end = 250,
                                               .streamId = 7,
                                               .correlationId = 42,
                                               .name = name})
                              .value();
  kernel.name = kernel_name(kernel.name.c_str());
  return kernel;
}

TEST(Decode, AKernelKeepsItsTimesStreamAndLaunch) {
  const ActivityRecord kernel = kernel_named("_Z6smoothILi4EEvPKfPf");
  EXPECT_EQ(kernel.activity, Activity::kKernel);
  EXPECT_EQ(kernel.name, "void smooth<4>(float const*, float*)");
  EXPECT_EQ(kernel.start_ns, 100);
  EXPECT_EQ(kernel.end_ns, 250);
  EXPECT_EQ(kernel.stream, 7);
  EXPECT_EQ(kernel.correlation, 42);
}

TEST(Decode, KernelNamesThatAreNotMangledStayAsTheyAre) {
  EXPECT_EQ(kernel_named("f").name, "f");
  EXPECT_EQ(kernel_named("_Zbroken").name, "_Zbroken");
  EXPECT_EQ(kernel_named(nullptr).name, "kernel");
}

TEST(Decode, ACopyIsClassedByDirectionAndNamedByItsMemory) {
  CUpti_ActivityMemcpy6 copy{.kind = CUPTI_ACTIVITY_KIND_MEMCPY,
                             .copyKind = CUPTI_ACTIVITY_MEMCPY_KIND_HTOD,
                             .srcKind = CUPTI_ACTIVITY_MEMORY_KIND_PAGEABLE,
                             .dstKind = CUPTI_ACTIVITY_MEMORY_KIND_DEVICE,
                             .bytes = 5'000'000'000,
                             .correlationId = 8};
  EXPECT_EQ(decoded(copy)->activity, Activity::kUpload);
  EXPECT_EQ(decoded(copy)->name, "pageable to device");
  EXPECT_EQ(decoded(copy)->bytes, 5'000'000'000);
  EXPECT_EQ(decoded(copy)->correlation, 8);
  copy.correlationId = 0;
  copy.runtimeCorrelationId = 7;
  EXPECT_EQ(decoded(copy)->correlation, 7);
  copy.copyKind = CUPTI_ACTIVITY_MEMCPY_KIND_DTOH;
  EXPECT_EQ(decoded(copy)->activity, Activity::kDownload);
  copy.copyKind = CUPTI_ACTIVITY_MEMCPY_KIND_DTOD;
  EXPECT_EQ(decoded(copy)->activity, Activity::kDeviceCopy);
  copy.copyKind = CUPTI_ACTIVITY_MEMCPY_KIND_HTOH;
  EXPECT_EQ(decoded(copy)->activity, Activity::kHostCopy);
}

TEST(Decode, FillsAndPeerCopiesAreDeviceCopies) {
  for (const auto& record :
       {decoded(CUpti_ActivityMemset4{.kind = CUPTI_ACTIVITY_KIND_MEMSET, .bytes = 64}),
        decoded(CUpti_ActivityMemcpyPtoP4{.kind = CUPTI_ACTIVITY_KIND_MEMCPY2, .bytes = 64})}) {
    EXPECT_EQ(record->activity, Activity::kDeviceCopy);
    EXPECT_EQ(record->bytes, 64);
  }
}

TEST(Decode, CallsLoseTheirSuffixes) {
  const auto name = [](CUpti_CallbackId id) {
    return decoded(CUpti_ActivityAPI{.kind = CUPTI_ACTIVITY_KIND_RUNTIME, .cbid = id})->name;
  };
  EXPECT_EQ(name(0), "cudaMemcpyAsync");
  EXPECT_EQ(name(1), "cudaGraphLaunch");
  EXPECT_EQ(name(2), "cudaLaunchKernel");
  EXPECT_EQ(name(999), "runtime call 999");
}

TEST(Decode, OnlyAMigrationsValueIsBytesAndNoneHasAStream) {
  CUpti_ActivityUnifiedMemoryCounter3 counter{
      .kind = CUPTI_ACTIVITY_KIND_UNIFIED_MEMORY_COUNTER,
      .counterKind = CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_BYTES_TRANSFER_HTOD,
      .value = 4096,
      .streamId = 99,
      .flags = CUPTI_ACTIVITY_UNIFIED_MEMORY_MIGRATION_CAUSE_USER};
  EXPECT_EQ(decoded(counter)->activity, Activity::kMigrationUp);
  EXPECT_EQ(decoded(counter)->name, "prefetch");
  EXPECT_EQ(decoded(counter)->bytes, 4096);
  EXPECT_EQ(decoded(counter)->stream, std::nullopt);
  counter.counterKind = CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_BYTES_TRANSFER_DTOH;
  EXPECT_EQ(decoded(counter)->activity, Activity::kMigrationDown);
  counter.counterKind = CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_GPU_PAGE_FAULT;
  EXPECT_EQ(decoded(counter)->activity, Activity::kPageFault);
  EXPECT_EQ(decoded(counter)->bytes, 0);
  counter.counterKind = CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_CPU_PAGE_FAULT_COUNT;
  EXPECT_EQ(decoded(counter)->faulting_instruction, 4096);
  EXPECT_EQ(decoded(counter)->bytes, 0);
  counter.counterKind = CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_THRASHING;
  EXPECT_FALSE(decoded(counter));
}

TEST(Decode, OverheadIsKeptApartAndOtherKindsAreSkipped) {
  const auto overhead = decoded(CUpti_ActivityOverhead3{
      .kind = CUPTI_ACTIVITY_KIND_OVERHEAD, .overheadKind = CUPTI_ACTIVITY_OVERHEAD_LAZY_FUNCTION_LOADING});
  EXPECT_EQ(overhead->activity, Activity::kOverhead);
  EXPECT_EQ(overhead->name, "loading code");
  EXPECT_FALSE(decoded(CUpti_Activity{.kind = CUPTI_ACTIVITY_KIND_MARKER}));
}

}  // namespace
}  // namespace gtune
