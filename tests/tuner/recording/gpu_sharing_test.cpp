// Who else is on the GPU, by the answers of a fake NVML.
#include "tuner/profile/gpu_sharing.hpp"

#include <gmock/gmock.h>

#include "tests/profiler/capture/fake_nvml.hpp"

namespace gtune {
namespace {

using testing::HasSubstr;
using testing::IsEmpty;

/// Above the highest pid of Linux, so that none names a process of this machine.
constexpr unsigned kProgram = 5'000'001;
constexpr unsigned kChild = 5'000'002;
constexpr unsigned kOther = 5'000'003;
constexpr unsigned kProgramOnHost = 6'000'001;
constexpr unsigned kChildOnHost = 6'000'002;

class Sharing : public testing::Test {
 protected:
  void TearDown() override { fake_nvml() = {}; }

  /// NVML answers one way while a program of two processes runs, and another way afterwards.
  static std::string warning_for(const FakeNvml& during, const std::vector<unsigned>& pids_after,
                                 unsigned percent_after = 0) {
    fake_nvml() = during;
    const GpuMonitor monitor{"GPU-known"};
    GpuSharing sharing{monitor};
    sharing.sample();
    fake_nvml().pids = pids_after;
    fake_nvml().utilization_percent = percent_after;
    const std::string warning = sharing.warning({{kProgram, kChild}, 2}, "the GPU").value_or("");
    EXPECT_EQ(is_sharing_warning(warning), !warning.empty());
    return warning;
  }
};

TEST_F(Sharing, AProgramsOwnChildrenAreNoOtherProcess) {
  EXPECT_THAT(
      warning_for({.pids = {kProgram, kChild}, .percent_by_pid = {{kProgram, 50}, {kChild, 50}}}, {kChild}),
      IsEmpty());
  EXPECT_THAT(
      warning_for({.pids = {kProgramOnHost, kChildOnHost}, .percent_by_pid = {{kChildOnHost, 50}}}, {}),
      IsEmpty());
}

TEST_F(Sharing, ABusyProcessIsNamedAndAnIdleOneIsNot) {
  EXPECT_THAT(warning_for({.pids = {kProgram, kOther}, .percent_by_pid = {{kOther, 50}}}, {}),
              HasSubstr("another process (pid 5000003) was running"));
  EXPECT_THAT(
      warning_for({.pids = {kProgram, kChild, kOther}, .percent_by_pid = {{kProgram, 99}, {kOther, 0}}},
                  {kOther}),
      IsEmpty());
}

TEST_F(Sharing, AProcessWhoseActivityIsUnknownMayHaveRun) {
  EXPECT_THAT(warning_for({.pids = {kProgram, kOther}, .samples_processes = false}, {}),
              HasSubstr("may have run"));
}

TEST_F(Sharing, InAContainerAnotherProcessOutlivesTheProgramOrIsOneTooMany) {
  EXPECT_THAT(
      warning_for({.pids = {kProgramOnHost, kOther}, .percent_by_pid = {{kProgramOnHost, 50}, {kOther, 50}}},
                  {kOther}),
      HasSubstr("(pid 5000003) was running"));
  EXPECT_THAT(warning_for({.pids = {kProgramOnHost, kChildOnHost, kOther}}, {}), HasSubstr("may have run"));
}

TEST_F(Sharing, AHiddenProcessKeepsTheGpuBusyBeforeAndAfterTheProgram) {
  EXPECT_THAT(warning_for({.utilization_percent = 99}, {}, 99), HasSubstr("another process was running"));
  EXPECT_THAT(warning_for({.utilization_percent = 99}, {}, 0), IsEmpty());
  EXPECT_THAT(warning_for({.utilization_percent = 0}, {}, 99), IsEmpty());
}

}  // namespace
}  // namespace gtune
