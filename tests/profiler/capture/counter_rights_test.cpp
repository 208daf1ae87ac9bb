#include "profiler/capture/counter_rights.hpp"

#include <gtest/gtest.h>

namespace gtune {
namespace {

constexpr std::string_view kAdminOnly = "ModifyDeviceFiles: 1\nRmProfilingAdminOnly: 1\nEnableMSI: 1\n";
constexpr std::string_view kUnprivileged = "CapEff:\t0000000000000000\nCapBnd:\t000001ffffffffff\n";

TEST(CounterRights, AnOrdinaryUserDependsOnTheDriversSetting) {
  EXPECT_EQ(counters_allowed(kAdminOnly, kUnprivileged), false);
  EXPECT_EQ(counters_allowed("RmProfilingAdminOnly: 0\n", kUnprivileged), true);
}

TEST(CounterRights, EitherCapabilityIsEnough) {
  EXPECT_EQ(counters_allowed(kAdminOnly, "CapEff:\t0000000000200000\n"), true);
  EXPECT_EQ(counters_allowed(kAdminOnly, "CapEff:\t0000004000000000\n"), true);
}

TEST(CounterRights, RootInADefaultContainerIsNotAnAdministrator) {
  EXPECT_EQ(counters_allowed(kAdminOnly, "Uid:\t0\t0\t0\t0\nCapEff:\t00000000a80425fb\n"), false);
}

TEST(CounterRights, AreUnknownWhenTheDriverDoesNotSay) {
  EXPECT_EQ(counters_allowed("", kUnprivileged), std::nullopt);
  EXPECT_EQ(counters_allowed("RmProfilingAdminOnly:", ""), std::nullopt);
}

}  // namespace
}  // namespace gtune
