#include <gmock/gmock.h>

#include <set>

#include "common/errors.hpp"
#include "kernels/runtime/dry_backend.hpp"
#include "tests/kernels/devices.hpp"
#include "tests/kernels/reduce/workloads.hpp"

namespace gtune::reduce {
namespace {

using testing::Contains;
using testing::IsSupersetOf;

std::vector<Workload> workloads_of_all_sizes() {
  std::vector<Workload> all;
  for (const auto& [length, batch] : {std::pair<std::int64_t, int>{1, 1},
                                      {3, 1 << 20},
                                      {64, 1 << 20},
                                      {1000, 7},
                                      {4096, 1024},
                                      {1920 * 1080, 1},
                                      {1920 * 1080, 16},
                                      {1 << 28, 1},
                                      {kMaxLength, 1}})
    std::ranges::copy(workloads_of(length, batch), std::back_inserter(all));
  return all;
}

std::vector<Config> configs_of(const Workload& workload) {
  return enumerate(family().space(workload, example::h100()), {}).valid;
}

std::set<std::string> variants_of(const Workload& workload) {
  std::set<std::string> variants;
  for (const Config& config : configs_of(workload)) variants.insert(to_text(config.at("variant")));
  return variants;
}

std::set<std::string> kernels_of(const runtime::Job& job) {
  std::set<std::string> kernels;
  for (const runtime::Kernel& kernel : needs_of(job, gpu_of(example::h100())).kernels)
    kernels.insert(kernel.expression);
  return kernels;
}

Workload deterministic(Workload workload) {
  workload.settings["deterministic"] = 1;
  return workload;
}

TEST(ReduceSpace, HasEveryVariantThatCanDoTheSize) {
  for (const Workload& workload : workloads_of_all_sizes()) {
    const std::set<std::string> variants = variants_of(workload);
    EXPECT_THAT(variants, IsSupersetOf({"tree", "second_kernel", "last_block", "atomics", "collector"}))
        << to_text(workload);
    EXPECT_EQ(variants.contains("groups"), workload.size.width() <= 4096) << to_text(workload);
    EXPECT_THAT(configs_of(workload), Contains(family().baseline(example::h100())));
  }
}

TEST(ReduceSpace, DeterministicTurnsAwayOnlyAtomicSumsOfReals) {
  const Config atomics{{"variant", "atomics"}, {"block", 256}, {"loads", 4}, {"steps", 1}};
  for (const Workload& workload : workloads_of(1 << 21, 1)) {
    const bool rounds = workload.settings.at("op") == Value{"sum"} && workload.precision != ElementType::kU8;
    EXPECT_EQ(variants_of(deterministic(workload)).size(), rounds ? 4U : 5U) << to_text(workload);
    EXPECT_EQ(variants_of(deterministic(workload)).contains("atomics"), !rounds);
    EXPECT_EQ(family().suits(deterministic(workload), atomics), !rounds);
    EXPECT_TRUE(family().suits(workload, atomics));
  }
}

TEST(ReduceSpace, TheDefaultSuitsAnySizeAndIsExported) {
  for (const Workload& workload : workloads_of_all_sizes()) {
    const Config config = family().default_config(workload, example::h100());
    EXPECT_TRUE(family().suits(deterministic(workload), config)) << to_text(workload);
    std::set<std::string> exported;
    for (const runtime::Job& job : family().description().launcher.value().defaults(workload.precision))
      exported.merge(kernels_of(job));
    EXPECT_THAT(exported, IsSupersetOf(kernels_of(family().job(workload, config)))) << to_text(workload);
  }
}

TEST(ReduceSpace, AConfigurationHasTheSameKernelsAtAnySize) {
  const Workload tiny = workload_of(ElementType::kF32, Op::kSum, 1);
  const Workload frame = workload_of(ElementType::kF32, Op::kSum, 1 << 21);
  for (const Config& config : configs_of(frame))
    EXPECT_EQ(kernels_of(family().job(tiny, config)), kernels_of(family().job(frame, config)))
        << to_text(config);
}

TEST(ReduceSpace, AWinnerDoesNotSuitSizesWhereItWouldCrawl) {
  const Workload many_tiny = workload_of(ElementType::kF32, Op::kSum, 64, 1 << 20);
  const Workload one_frame = workload_of(ElementType::kF32, Op::kSum, 1 << 21);
  const Workload one_huge = workload_of(ElementType::kF32, Op::kSum, 1 << 28);
  const Config short_pieces{{"variant", "collector"}, {"block", 256}, {"loads", 8}, {"steps", 1}};
  const Config long_pieces{{"variant", "collector"}, {"block", 512}, {"loads", 8}, {"steps", 16}};
  const Config few_lanes{{"variant", "groups"}, {"block", 256}, {"loads", 4}, {"lanes", 4}};
  EXPECT_TRUE(family().suits(one_huge, short_pieces));
  EXPECT_TRUE(family().suits(one_huge, long_pieces));
  EXPECT_TRUE(family().suits(many_tiny, few_lanes));
  EXPECT_FALSE(family().suits(many_tiny, short_pieces));
  EXPECT_FALSE(family().suits(one_frame, long_pieces));
  EXPECT_FALSE(family().suits(one_frame, few_lanes));
  EXPECT_FALSE(family().suits(workload_of(ElementType::kF32, Op::kSum, 4096, 16), few_lanes));
  EXPECT_FALSE(family().suits(one_huge, family().baseline(example::h100())));
}

TEST(ReduceSpace, TinyImagesNeedNextToNoScratch) {
  for (const Workload& workload : workloads_of(64, 1 << 20)) {
    for (const Config& config : configs_of(workload)) {
      EXPECT_EQ(family().job(workload, config).scratch_bytes,
                config.at("variant") == Value{"second_kernel"} ? 16U : 0U)
          << to_text(config);
    }
  }
}

TEST(ReduceSpace, StreamsJustTheBatchesThatOutgrowL2) {
  for (const int batch : {4, 16}) {
    for (const Config& config : configs_of(workload_of(ElementType::kF32, Op::kSum, 1 << 21, batch)))
      EXPECT_EQ(parameters().tuning_of(config).streaming == 1,
                batch == 16 && config.at("variant") != Value{"tree"})
          << to_text(config);
  }
}

TEST(ReduceSpace, RefusesAnImagePastItsLimit) {
  EXPECT_NO_THROW(static_cast<void>(family().task({"reduce", {1 << 18, 1 << 18}})));
  EXPECT_THROW(static_cast<void>(family().task({"reduce", {1 << 18, (1 << 18) + 1}})), InputError);
}

}  // namespace
}  // namespace gtune::reduce
