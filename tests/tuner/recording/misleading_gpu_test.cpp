// Programs that invite a wrong finding or upset CUPTI, recorded and judged on a GPU that is otherwise free.
#include <sys/prctl.h>
#include <unistd.h>

#include <cstdio>

#include "common/child.hpp"
#include "common/errors.hpp"
#include "common/shell.hpp"
#include "profiler/analysis/program/program_findings.hpp"
#include "profiler/capture/counter_rights.hpp"
#include "tests/tuner/recording/trace_queries.hpp"
#include "tuner/gpu/gpu_device.hpp"
#include "tuner/profile/counting.hpp"
#include "tuner/profile/recording.hpp"

namespace gtune {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::Field;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using testing::SizeIs;
using enum FindingId;

class MisleadingOnGpu : public testing::Test {
 protected:
  void SetUp() override {
    try {
      static_cast<void>(describe_gpu(0));
    } catch (const NoDeviceError& error) {
      GTEST_SKIP() << "needs a GPU: " << error.what();
    }
  }

  static Trace trace_of(const std::vector<std::string>& command) {
    const Profile profile = record_program({.command = command});
    EXPECT_EQ(profile.ending.exit_status, 0) << profile.program;
    EXPECT_EQ(profile.trace.lost_records, 0) << profile.program;
    return profile.trace;
  }

  static Trace play(const std::string& scene, const std::string& variant = "") {
    return trace_of({sibling_program("misleading-program"), scene, variant});
  }

  static Explanation explained(const Trace& trace) {
    return analyse_program(trace, {Peaks{}}, nullptr).steady;
  }

  static auto has_finding(FindingId id) {
    return Field(&Explanation::findings, Contains(Field(&Finding::id, id)));
  }

  /// The warnings of a program that runs beside this other process, which is no child of the test's.
  static std::vector<std::string> warnings_beside(const std::string& neighbour) {
    // Other tests in this program make it adopt orphans.
    prctl(PR_SET_CHILD_SUBREAPER, 0);
    const std::string command =
        shell_quoted(sibling_program("misleading-program")) + " neighbour " + neighbour + " 3 &";
    std::FILE* output = popen(command.c_str(), "r");  // NOLINT(cert-env33-c): the shell makes it an orphan.
    std::fgetc(output);
    usleep(300'000);  // Making its context counts as running.
    std::vector<std::string> warnings = play("warm-up").warnings;
    while (std::fgetc(output) != EOF) continue;
    pclose(output);
    return warnings;
  }
};

TEST_F(MisleadingOnGpu, OnlyPausesThatRecurAreHostWork) {
  EXPECT_THAT(explained(play("warm-up")), Not(has_finding(kHostBound)));
  EXPECT_THAT(explained(play("warm-up", "pausing")), has_finding(kHostBound));
}

TEST_F(MisleadingOnGpu, GridsAreSmallOnlyIfTheyAreSmallTogether) {
  EXPECT_THAT(explained(play("side-by-side", "8")), Not(has_finding(kSmallGrid)));
  EXPECT_THAT(explained(play("side-by-side", "2")), has_finding(kSmallGrid));
}

TEST_F(MisleadingOnGpu, ARoundTripIsAdvisedAgainstUnlessTheHostEditsIt) {
  for (const char* variant : {"pinned", "async", "async-queued"})
    EXPECT_THAT(explained(play("round-trips", variant)), has_finding(kRoundTrips)) << variant;
  for (const char* variant : {"edited", "pageable-edited", "async-edited", "pitched-edited"})
    EXPECT_THAT(explained(play("round-trips", variant)), Not(has_finding(kRoundTrips))) << variant;
}

TEST_F(MisleadingOnGpu, WorkThatTheGpuLaunchesIsCompute) {
  for (const char* scene : {"waiting", "queued", "slow-host"}) {
    const Trace trace = trace_of({sibling_program("nesting-program"), scene});
    const std::vector<TraceEvent> children = events_of(trace, Activity::kKernel, std::string{kChildrenOf});
    EXPECT_THAT(children,
                Contains(testing::Property(&TraceEvent::duration_ns, testing::Gt(900'000))).Times(20))
        << scene;
    EXPECT_THAT(explained(trace), Not(has_finding(kSmallGrid))) << scene;
    EXPECT_THAT(trace.warnings, IsEmpty()) << scene;
  }
}

TEST_F(MisleadingOnGpu, AGraphWhoseNodeLaunchesKernelsRunsAndIsCompute) {
  for (const auto& [scene, first] : std::map<std::string, std::string>{{"parent-in-graph", "outer"},
                                                                       {"parent-after-node", "childless"},
                                                                       {"parent-as-node", "outer"},
                                                                       {"device-graph", "scheduler"},
                                                                       {"tail-graph", "tail_scheduler"}}) {
    const Trace trace = trace_of({sibling_program("nesting-program"), scene});
    EXPECT_THAT(events_of(trace, Activity::kKernel, std::string{kGraphFrom} + first),
                Contains(testing::Property(&TraceEvent::duration_ns, testing::Gt(900'000))).Times(20))
        << scene;
    EXPECT_THAT(trace.warnings, ElementsAre(HasSubstr("one at a time"))) << scene;
  }
}

TEST_F(MisleadingOnGpu, TheThreadsOwnStreamWorksAfterAReset) {
  for (const char* variant : {"launch", "wait", "copy", "other-thread"})
    EXPECT_THAT(events_of(play("reset-device", variant), Activity::kKernel, "spin"), SizeIs(300)) << variant;
  for (const char* variant : {"destroy", "reset", "release"})
    EXPECT_THAT(events_of(play("end-context", variant), Activity::kKernel, "spin"), SizeIs(300)) << variant;
}

TEST_F(MisleadingOnGpu, TheRunThatReadsCountersSurvivesAReset) {
  if (counters_allowed() == false) GTEST_SKIP() << "needs the right to read hardware counters";
  // The program launches this kernel only after its last reset.
  const KernelToCount last{"(anonymous namespace)::advance(float*)", LaunchShape{{1, 1, 1}, {256, 1, 1}}};
  const KernelToCount first{"(anonymous namespace)::spin(long long)", LaunchShape{{1, 1, 1}, {32, 1, 1}}};
  const CounterReport report =
      count_kernels({sibling_program("misleading-program"), "reset-device", "launch"}, {first, last});
  EXPECT_THAT(report.kernels, SizeIs(2)) << report.unavailable;
}

TEST_F(MisleadingOnGpu, OnlyAnotherProcessThatRunsIsWarnedOf) {
  EXPECT_THAT(warnings_beside("busy"), ElementsAre(HasSubstr("another process")));
  EXPECT_THAT(warnings_beside("idle"), IsEmpty());
  EXPECT_THAT(trace_of({"sh", "-c", R"("$0" neighbour busy & "$0" neighbour busy; wait)",
                        sibling_program("misleading-program")})
                  .warnings,
              IsEmpty());
}

TEST_F(MisleadingOnGpu, SaysThatAKernelWorksOnHostMemory) {
  EXPECT_THAT(play("mapped").warnings, ElementsAre(HasSubstr("advance are given pinned host memory")));
}

}  // namespace
}  // namespace gtune
