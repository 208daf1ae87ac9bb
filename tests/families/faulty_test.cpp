// The tuner's tests rely on each variant failing in its own way.
#include <gmock/gmock.h>

#include "tests/kernels/harness/registry.hpp"

#include "kernels/runtime/dry_backend.hpp"
#include "tests/families/faulty/add.cuh"
#include "tests/families/test_families.hpp"
#include "tests/kernels/harness/device_buffer.hpp"
#include "tests/kernels/harness/run_job.hpp"

GTUNE_HOST_KERNEL(gtune::faulty::add<float>);

namespace gtune::harness {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

class Faulty : public testing::Test {
 protected:
  [[nodiscard]] Batch run(const char* variant) const {
    return run_job(family_, workload_, {{"variant", variant}}, inputs_);
  }

  const Family& family_ = faulty_family();
  const Workload workload_{"faulty", {30, 10}, ElementType::kF32, 2};
  const Batch inputs_ = random_inputs(family_, workload_);
};
using FaultyDeathTest = Faulty;

TEST_F(Faulty, TheGoodVariantsAreRight) {
  EXPECT_TRUE(matches_reference(family_, workload_, inputs_, run("good")));
  EXPECT_TRUE(matches_reference(family_, workload_, inputs_, run("good_slow")));
}

TEST_F(Faulty, WrongMissesOnlyTheLastElement) {
  EXPECT_THAT(matches_reference(family_, workload_, inputs_, run("wrong")).message(), HasSubstr("out[599]"));
}

TEST_F(Faulty, SilentLeavesThePoison) { EXPECT_EQ(run("silent")[0], Bytes(inputs_[0].size(), kPoison)); }

TEST_F(Faulty, VandalAndRefusedAreReported) {
  EXPECT_THAT([&] { return run("vandal"); }, ThrowsMessage<LaunchError>(HasSubstr("input was overwritten")));
  EXPECT_THAT([&] { return run("refused"); }, ThrowsMessage<LaunchError>(HasSubstr("threads per block")));
}

TEST_F(FaultyDeathTest, CrashAndOverrunWriteWhereTheyMayNot) {
  EXPECT_DEATH(std::ignore = run("crash"), "null pointer");
  EXPECT_DEATH(std::ignore = run("overrun"), "heap-buffer-overflow");
}

TEST_F(Faulty, ASourceThatDoesNotCompileBelongsToOneVariant) {
  for (const Config& config : enumerate(family_.space(workload_, {DeviceKind::kGpu}), {}).valid) {
    const runtime::Needs needs = needs_of(family_.job(workload_, config), Options{}.gpu);
    ASSERT_EQ(needs.kernels.size(), 1);
    const std::string text = family_.sources().flatten({needs.kernels[0].file});
    for (const std::string broken : {"typo", "slow_compile"}) {
      EXPECT_EQ(text.find("void " + broken) != std::string::npos, config.at("variant") == Value{broken});
    }
  }
}

}  // namespace
}  // namespace gtune::harness
