#include <sys/resource.h>

#include <csignal>

#include "common/child.hpp"
#include "common/errors.hpp"
#include "tests/tuner/recording/trace_queries.hpp"
#include "tuner/gpu/gpu_device.hpp"
#include "tuner/profile/recording.hpp"

namespace gtune {
namespace {

using testing::AllOf;
using testing::AnyOf;
using testing::Contains;
using testing::Each;
using testing::ElementsAre;
using testing::Field;
using testing::Ge;
using testing::IsEmpty;
using testing::Not;
using testing::SizeIs;
using testing::StartsWith;

constexpr int kSteps = 20;
constexpr std::int64_t kBytes = 1 << 20;

class RecordingOnGpu : public testing::Test {
 protected:
  void SetUp() override {
    try {
      gpu_ = describe_gpu(0);
    } catch (const NoDeviceError& error) {
      GTEST_SKIP() << "needs a GPU: " << error.what();
    }
    const rlimit no_core_files{};
    setrlimit(RLIMIT_CORE, &no_core_files);
  }

  static Profile play(const std::string& scene) {
    return record_program(
        {.command = {sibling_program("traced-program"), scene, sibling_program("libtraced-library.so")}});
  }

  static Trace whole_trace_of(const std::string& scene) {
    const Profile profile = play(scene);
    EXPECT_EQ(profile.ending.exit_status, 0);
    EXPECT_THAT(profile.trace.processes, AllOf(Not(IsEmpty()), Each(Field(&TracedProcess::finished, true))));
    EXPECT_THAT(profile.trace.warnings, IsEmpty());
    EXPECT_EQ(profile.trace.lost_records, 0);
    return profile.trace;
  }

  static void expect_sites_of_round_trips(const Trace& trace) {
    const auto in_loop = StartsWith("scenes::round_trips at traced_program.cu:");
    const auto in_send = StartsWith("scenes::send at traced_program.cu:");
    const auto in_work = StartsWith("scenes::work at traced_program.cu:");
    EXPECT_THAT(
        sites_of(trace, "cudaMemcpy"),
        AllOf(Contains(in_loop).Times(Ge(3)), Contains(in_send).Times(Ge(3)), Each(AnyOf(in_loop, in_send))));
    EXPECT_THAT(sites_of(trace, "cudaLaunchKernel"),
                AllOf(Contains(in_work).Times(Ge(3)), Each(AnyOf(in_loop, in_work))));
    EXPECT_THAT(sites_of(trace, "cudaMalloc"), ElementsAre(in_loop));
  }

  DeviceInfo gpu_;
};

TEST_F(RecordingOnGpu, SerialKernelsAreRecordedToo) {
  const Profile profile = record_program(
      {.command = {sibling_program("traced-program"), "steps", sibling_program("libtraced-library.so")},
       .serial = true});
  EXPECT_THAT(profile.trace.warnings, IsEmpty());
  EXPECT_THAT(events_of(profile.trace, Activity::kKernel, "spin(long long)"), SizeIs(kSteps));
}

TEST_F(RecordingOnGpu, KernelsHaveTheirLaunchTheirTimeAndTheirGpu) {
  const Trace trace = whole_trace_of("steps");
  const std::vector<TraceEvent> kernels = events_of(trace, Activity::kKernel, "spin(long long)");
  ASSERT_THAT(kernels, SizeIs(kSteps));
  const LaunchShape launch = trace.label_of(kernels[0]).launch.value();
  EXPECT_THAT(launch.grid, ElementsAre(3, 2, 1));
  EXPECT_THAT(launch.block, ElementsAre(64, 1, 1));
  EXPECT_EQ(launch.shared_bytes, 256 + 128);
  EXPECT_GT(launch.registers, 0);
  EXPECT_GT(kernels[0].duration_ns(), 95'000);
  EXPECT_LE(kernels.back().end_ns,
            events_of(trace, Activity::kApiCall, "cudaDeviceSynchronize").at(0).end_ns);
  EXPECT_THAT(launchers_in(trace), ElementsAre("cudaLaunchKernel"));
  gpu_.driver = gpu_.host = "";
  EXPECT_THAT(trace.gpus, ElementsAre(Field(&TracedGpu::device, gpu_)));
}

TEST_F(RecordingOnGpu, CopiesHaveAddressesCallsHaveSitesAndKernelsLocalBytes) {
  const Trace trace = whole_trace_of("round-trips");
  const std::vector<TraceEvent> uploads = events_of(trace, Activity::kUpload, "pageable to device");
  ASSERT_THAT(uploads, AllOf(SizeIs(kSteps), Each(Field(&TraceEvent::bytes, kBytes))));
  EXPECT_THAT(events_of(trace, Activity::kDownload, "device to pageable"),
              AllOf(SizeIs(kSteps), Each(Field(&TraceEvent::memory, uploads[0].memory + 64))));
  EXPECT_THAT(events_of(trace, Activity::kDeviceCopy, "fill"), SizeIs(1));
  EXPECT_GE(trace.label_of(events_of(trace, Activity::kKernel, "look_up").at(0)).launch->local_bytes, 800);
  expect_sites_of_round_trips(trace);
}

TEST_F(RecordingOnGpu, ALibraryThatIsLoadedLateAndUnloaded) {
  expect_sites_of_round_trips(whole_trace_of("library"));
}

TEST_F(RecordingOnGpu, TheDriverApi) {
  const Trace trace = whole_trace_of("driver");
  EXPECT_THAT(names_in(trace, Activity::kKernel), AllOf(SizeIs(kSteps), Each("f")));
  EXPECT_THAT(launchers_in(trace), ElementsAre("cuLaunchKernel"));
  EXPECT_THAT(names_in(trace, Activity::kApiCall), testing::IsSupersetOf({"cuMemAlloc", "cuMemcpyHtoD"}));
  EXPECT_THAT(events_of(trace, Activity::kUpload), ElementsAre(Field(&TraceEvent::memory, Not(0))));
}

TEST_F(RecordingOnGpu, ChildProcesses) {
  const Trace trace = whole_trace_of("children");
  EXPECT_THAT(trace.processes, SizeIs(3));
  EXPECT_THAT(events_of(trace, Activity::kKernel), SizeIs(3 * kSteps));
  EXPECT_THAT(launchers_in(trace), ElementsAre("cudaLaunchKernel"));
}

TEST_F(RecordingOnGpu, StreamsAndThreadsHaveTheirLanes) {
  const Trace trace = whole_trace_of("streams");
  const auto lanes_of = [&](Activity activity) {
    std::set<std::uint32_t> lanes;
    for (const TraceEvent& event : events_of(trace, activity)) lanes.insert(event.lane);
    return lanes;
  };
  EXPECT_THAT(lanes_of(Activity::kKernel), SizeIs(3));
  EXPECT_THAT(lanes_of(Activity::kApiCall), SizeIs(2));
}

TEST_F(RecordingOnGpu, AGraphsNodesBelongToItsLaunch) {
  const Trace trace = whole_trace_of("graph");
  EXPECT_THAT(events_of(trace, Activity::kKernel), SizeIs(3 * kSteps));
  EXPECT_THAT(launchers_in(trace), ElementsAre("cudaGraphLaunch"));
}

TEST_F(RecordingOnGpu, NvtxRangesEncloseTheirCalls) {
  const Profile profile = play("marked");
  if (profile.ending.exit_status == kWithoutNvtx) GTEST_SKIP() << "needs NVTX's headers";
  ASSERT_THAT(names_in(profile.trace, Activity::kRange), ElementsAre("whole", "second half"));
  const TraceEvent half = events_of(profile.trace, Activity::kRange)[1];
  EXPECT_THAT(events_of(profile.trace, Activity::kApiCall, "Launch"),
              Contains(Field(&TraceEvent::start_ns, Ge(half.start_ns))).Times(kSteps));
}

TEST_F(RecordingOnGpu, ManagedMemoryMigratesBothWays) {
  const Trace trace = whole_trace_of("managed");
  if (!trace.paging_recorded) GTEST_SKIP() << "this platform refuses to record paging";
  for (const Activity direction : {Activity::kMigrationUp, Activity::kMigrationDown}) {
    std::int64_t bytes = 0;
    for (const TraceEvent& migration : events_of(trace, direction)) bytes += migration.bytes;
    EXPECT_GE(bytes, kBytes) << name(direction);
  }
  EXPECT_THAT(events_of(trace, Activity::kPageFault), Not(IsEmpty()));
  std::set<std::string> faulting;
  for (const TraceEvent& fault : events_of(trace, Activity::kOverhead, std::string{kHostFault}))
    faulting.insert(trace.sites[fault.site].function);
  EXPECT_THAT(faulting, Contains(StartsWith("scenes::managed at traced_program.cu:")));
}

TEST_F(RecordingOnGpu, AResetOfTheGpuLosesNothing) {
  EXPECT_THAT(events_of(whole_trace_of("reset"), Activity::kKernel), SizeIs(2 * kSteps));
}

TEST_F(RecordingOnGpu, ACrashLeavesTheWorkBeforeIt) {
  const Profile profile = play("crash");
  EXPECT_EQ(profile.ending.signal, SIGABRT);
  EXPECT_THAT(profile.trace.processes, ElementsAre(Field(&TracedProcess::finished, false)));
  EXPECT_THAT(events_of(profile.trace, Activity::kKernel), SizeIs(kSteps));
}

TEST_F(RecordingOnGpu, AKernelThatNeverEndsKeepsLittleBack) {
  const Profile profile = play("killed");
  EXPECT_EQ(profile.ending.signal, SIGKILL);
  EXPECT_THAT(profile.trace.processes, ElementsAre(Field(&TracedProcess::finished, false)));
  EXPECT_THAT(events_of(profile.trace, Activity::kKernel), SizeIs(Ge(4 * kSteps)));
  EXPECT_THAT(events_of(profile.trace, Activity::kApiCall, "cudaDeviceSynchronize"), SizeIs(6));
}

}  // namespace
}  // namespace gtune
