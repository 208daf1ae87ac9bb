#include "profiler/capture/clocks.hpp"

#include <gtest/gtest.h>

#include "tests/profiler/capture/fake_nvml.hpp"

namespace gtune {
namespace {

class GpuMonitorTest : public testing::Test {
 protected:
  void SetUp() override { fake_nvml() = {}; }
};

TEST_F(GpuMonitorTest, ReportsClocksDriverAndLink) {
  GpuMonitor monitor{"GPU-known"};
  EXPECT_EQ(monitor.conditions().sm_clock_mhz, 1980);
  EXPECT_EQ(monitor.conditions().memory_clock_mhz, 2619);
  EXPECT_EQ(monitor.driver_version(), "580.65.06");
  EXPECT_EQ(monitor.link(), "PCIe 5 x16");
  EXPECT_EQ(monitor.top_clock_mhz(), 2100);
  EXPECT_EQ(monitor.energy_j(), 5'000'000.25);
}

TEST_F(GpuMonitorTest, IdlingAndChosenClocksAreNotThrottling) {
  fake_nvml().clock_reasons = 0x1 | 0x2 | 0x10 | 0x100;
  EXPECT_EQ(GpuMonitor{"GPU-known"}.conditions().throttling, "");
}

TEST_F(GpuMonitorTest, NamesEachKindOfThrottlingOnce) {
  fake_nvml().clock_reasons = 0x1 | 0x4 | 0x20 | 0x40;
  EXPECT_EQ(GpuMonitor{"GPU-known"}.conditions().throttling, "power-cap,thermal");
}

TEST_F(GpuMonitorTest, ARefusedQueryLeavesOnlyItsOwnAnswerAbsent) {
  fake_nvml().has_memory_clock = false;
  const Conditions conditions = GpuMonitor{"GPU-known"}.conditions();
  EXPECT_EQ(conditions.memory_clock_mhz, std::nullopt);
  EXPECT_EQ(conditions.sm_clock_mhz, 1980);
}

TEST_F(GpuMonitorTest, AnUnknownGpuTellsNothingButTheDriver) {
  GpuMonitor monitor{"GPU-other"};
  const Conditions conditions = monitor.conditions();
  EXPECT_FALSE(conditions.sm_clock_mhz || conditions.memory_clock_mhz || conditions.throttling ||
               monitor.link() || monitor.top_clock_mhz() || monitor.energy_j());
  EXPECT_EQ(monitor.driver_version(), "580.65.06");
}

TEST_F(GpuMonitorTest, ShutsNvmlDownOnceEvenWhenMoved) {
  {
    GpuMonitor first{"GPU-known"};
    const GpuMonitor second{std::move(first)};
    EXPECT_EQ(fake_nvml().users, 1);
  }
  EXPECT_EQ(fake_nvml().users, 0);
}

}  // namespace
}  // namespace gtune
