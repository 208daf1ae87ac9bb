#include <gmock/gmock.h>

#include <set>

#include "kernels/runtime/dry_backend.hpp"
#include "kernels/smooth/family.hpp"
#include "tests/kernels/devices.hpp"

namespace gtune::smooth {
namespace {

using testing::IsSupersetOf;

struct Sweep {
  DeviceInfo device;
  Workload workload;
};

std::vector<Sweep> sweeps(std::int64_t width, std::int64_t height, std::int64_t batch,
                          const Integers& round_counts) {
  std::vector<Sweep> all;
  for (const DeviceInfo& device : {example::h100(), example::t4()}) {
    for (const ElementType precision : pixel_types()) {
      for (const std::int64_t rounds : round_counts) {
        all.push_back({device, {"smooth", {width, height}, precision, batch, {{"rounds", rounds}}}});
      }
    }
  }
  return all;
}

std::vector<Sweep> sweeps_of_all_sizes(const Integers& round_counts) {
  std::vector<Sweep> all;
  for (const auto [width, height, batch] :
       {std::array{1920, 1080, 1}, {1921, 1081, 1}, {64, 64, 4096}, {1, 1, 1}}) {
    std::ranges::copy(sweeps(width, height, batch, round_counts), std::back_inserter(all));
  }
  return all;
}

std::string label(const Sweep& sweep) { return to_text(sweep.workload) + " on " + sweep.device.name; }

std::vector<Config> configs_of(const Sweep& sweep, const Overrides& overrides = {}) {
  return enumerate(family().space(sweep.workload, sweep.device), overrides).valid;
}

std::set<std::string> variants_of(const Sweep& sweep) {
  std::set<std::string> variants;
  for (const Config& config : configs_of(sweep)) variants.insert(to_text(config.at("variant")));
  return variants;
}

runtime::Needs needs(const Sweep& sweep, const Config& config) {
  return needs_of(family().job(sweep.workload, config), gpu_of(sweep.device));
}

TEST(SmoothSpace, HasEveryTiledVariantAtAnySize) {
  for (const auto& sweep : sweeps_of_all_sizes({7, 10, 25})) {
    EXPECT_THAT(variants_of(sweep),
                IsSupersetOf({"plain", "shared_tile", "shared_fused", "register_tile", "register_strip"}))
        << label(sweep);
  }
}

TEST(SmoothSpace, HasTheWholeImageVariantsOnlyForSmallImages) {
  for (const auto& sweep : sweeps_of_all_sizes({7, 10, 25})) {
    const std::set<std::string> variants = variants_of(sweep);
    EXPECT_EQ(variants.contains("whole_shared"), sweep.workload.size.width() <= 64) << label(sweep);
    EXPECT_EQ(variants.contains("whole_registers"), sweep.workload.size.width() == 64) << label(sweep);
  }
}

TEST(SmoothSpace, OffersOneVariantAndCompilesNothingForZeroRounds) {
  for (const auto& sweep : sweeps_of_all_sizes({0})) {
    EXPECT_THAT(variants_of(sweep), testing::ElementsAre("plain")) << label(sweep);
    EXPECT_THAT(needs(sweep, family().baseline(sweep.device)).kernels, testing::IsEmpty());
  }
}

TEST(SmoothSpace, HoldsTheBaselineAndOnlyWhatFitsTheGpu) {
  for (const auto& sweep : sweeps_of_all_sizes({0, 7, 25})) {
    const std::vector<Config> configs = configs_of(sweep);
    EXPECT_THAT(configs, testing::Contains(family().baseline(sweep.device))) << label(sweep);
    for (const Config& config : configs) {
      ASSERT_TRUE(family().suits(sweep.workload, config)) << label(sweep) << ": " << to_text(config);
      ASSERT_LE(needs(sweep, config).shared_bytes, sweep.device.shared_bytes_per_block)
          << label(sweep) << ": " << to_text(config);
    }
  }
}

TEST(SmoothSpace, AllowsTheDefaultConfiguration) {
  for (const auto& sweep : sweeps(1920, 1080, 1, {10})) {
    const Config config = family().default_config(sweep.workload, sweep.device);
    Overrides only_it{{to_text(config.at("variant"))}};
    for (const auto& [name, value] : config) {
      if (name != "variant") only_it.parameters[name] = {std::get<std::int64_t>(value)};
    }
    EXPECT_THAT(configs_of(sweep, only_it), testing::Not(testing::IsEmpty())) << label(sweep);
  }
}

TEST(SmoothSpace, TheDefaultSweepNeedsAtMost260Compiles) {
  std::map<std::string, std::set<std::string>> kernels_by_gpu;
  for (const int batch : {1, 4, 16}) {
    for (const auto& sweep : sweeps(1920, 1080, batch, {10})) {
      for (const Config& config : configs_of(sweep)) {
        for (const auto& kernel : needs(sweep, config).kernels)
          kernels_by_gpu[sweep.device.name].insert(kernel.expression);
      }
    }
  }
  for (const auto& [gpu, kernels] : kernels_by_gpu) {
    RecordProperty(gpu, std::to_string(kernels.size()));
    EXPECT_LE(kernels.size(), 260) << gpu;
  }
}

}  // namespace
}  // namespace gtune::smooth
