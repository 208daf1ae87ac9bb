#include <gmock/gmock.h>

#include <set>

#include "kernels/conv/enqueue.hpp"
#include "kernels/conv/family.hpp"
#include "kernels/runtime/dry_backend.hpp"
#include "tests/kernels/conv/config_of.hpp"
#include "tests/kernels/devices.hpp"

namespace gtune::conv {
namespace {

using testing::HasSubstr;
using testing::IsSupersetOf;
using testing::UnorderedElementsAre;

constexpr std::array kFilters{"1x1",          "3x3",        "7x7",        "4x9",          "15x15",
                              "31x31",        "129x129",    "256x256",    "4095x16",      "1x4095",
                              "gaussian:0.5", "gaussian:2", "gaussian:7", "gaussian:7.5", "gaussian:63.5"};

Workload workload_of(const std::string& filter, ElementType precision = ElementType::kF32) {
  return {"conv", {1920, 1080}, precision, 1, {{"filter", filter}, {"border", "zero"}}};
}

std::vector<Config> configs_of(const Workload& workload, const DeviceInfo& device = example::h100()) {
  return enumerate(family().space(workload, device), {}).valid;
}

std::set<std::string> variants_that_run(const Workload& workload) {
  std::set<std::string> variants;
  for (const Config& config : configs_of(workload)) {
    if (family().job(workload, config).refusal.empty()) variants.insert(to_text(config.at("variant")));
  }
  return variants;
}

/// Checks a configuration as a stored winner is checked: its own values are set, which waives all
/// preferences.
bool is_in_space(const Workload& workload, const DeviceInfo& device, const Config& config) {
  Overrides overrides{{to_text(config.at("variant"))}};
  for (const auto& [name, value] : config) {
    if (name != "variant") overrides.parameters[name] = {std::get<std::int64_t>(value)};
  }
  return enumerate(family().space(workload, device), overrides).valid == std::vector{config};
}

std::set<std::string> kernels_of(const runtime::Job& job) {
  std::set<std::string> kernels;
  for (const auto& kernel :
       runtime::needs_of(job, gpu_of(example::t4()), runtime::Alignment::kEither).kernels)
    kernels.insert(kernel.expression);
  return kernels;
}

TEST(ConvSpace, HasEveryVariantAndTwoPassesOnlyForFactors) {
  EXPECT_THAT(variants_that_run(workload_of("7x7")),
              UnorderedElementsAre("constant", "global", "shared", "shared_tile", "register_tile", "fft"));
  for (const char* filter : {"gaussian:0.5", "gaussian:2", "gaussian:63.5"})
    EXPECT_TRUE(variants_that_run(workload_of(filter)).contains("separable")) << filter;
}

TEST(ConvSpace, KeepsWhatConstantMemoryRefusesAndSaysWhy) {
  EXPECT_THAT(variants_that_run(workload_of("128x128")), IsSupersetOf({"constant", "shared_tile"}));
  const Workload workload = workload_of("129x129");
  EXPECT_THAT(variants_that_run(workload), UnorderedElementsAre("global", "shared", "register_tile", "fft"));
  std::set<std::string> refused;
  for (const Config& config : configs_of(workload)) {
    const std::string refusal = family().job(workload, config).refusal;
    if (refusal.empty()) continue;
    EXPECT_EQ(refusal, "the 129x129 filter takes 66564 bytes, more than constant memory's 64 KB");
    refused.insert(to_text(config.at("variant")));
  }
  EXPECT_THAT(refused, UnorderedElementsAre("constant", "shared_tile", "register_tile"));
  EXPECT_THAT(family().job(workload_of("91x91", ElementType::kF64), config_of({Variant::kConstant})).refusal,
              HasSubstr("66248 bytes"));
}

TEST(ConvSpace, OffersAFastVariantFromFewKernelsForEveryFilter) {
  for (const char* filter : kFilters) {
    const Workload workload = workload_of(filter);
    std::set<std::string> kernels;
    for (const Config& config : configs_of(workload, example::t4())) {
      const runtime::Needs needs = runtime::needs_of(family().job(workload, config), gpu_of(example::t4()));
      EXPECT_LE(needs.shared_bytes, example::t4().shared_bytes_per_block) << to_text(config);
      for (const runtime::Kernel& kernel : needs.kernels) kernels.insert(kernel.expression);
    }
    EXPECT_LE(kernels.size(), 26) << filter;
    EXPECT_THAT(variants_that_run(workload), IsSupersetOf({"register_tile", "fft"})) << filter;
  }
}

TEST(ConvDefault, TakesAnyFilterOnAnyGpuWithTheKernelsThatAHeaderHas) {
  for (const ElementType precision : {ElementType::kU8, ElementType::kF64}) {
    std::set<std::string> exported;
    for (const runtime::Job& job : family().description().launcher.value_or(Launcher{}).defaults(precision))
      exported.merge(kernels_of(job));
    for (const char* filter : kFilters) {
      const Workload workload = workload_of(filter, precision);
      const Config config = family().default_config(workload, example::t4());
      const runtime::Job job = family().job(workload, config);
      ASSERT_EQ(job.refusal, "") << filter;
      EXPECT_TRUE(is_tiled_in_registers(parameters().tuning_of(config))) << filter;
      EXPECT_TRUE(is_in_space(workload, example::t4(), config)) << filter;
      EXPECT_TRUE(is_in_space(workload, example::t4(), family().baseline(example::t4()))) << filter;
      EXPECT_LE(runtime::needs_of(job, {}).shared_bytes, kPortableSharedBytes) << filter;
      EXPECT_THAT(exported, IsSupersetOf(kernels_of(job))) << filter;
    }
  }
}

TEST(ConvSpace, TurnsAwayWhatCannotRun) {
  const auto takes = [](const std::string& filter, const Tuning& tuning) {
    return is_in_space(workload_of(filter), example::h100(), config_of(tuning));
  };
  EXPECT_TRUE(takes("7x7", {Variant::kRegisterTile, Staging::kShared, 8, 1, 3, 2}));
  EXPECT_FALSE(takes("7x7", {Variant::kRegisterTile, Staging::kShared, 12, 1, 3, 2}));
  EXPECT_FALSE(takes("7x7", {Variant::kRegisterTile, Staging::kShared, 8, 2, 3, 2}));
  EXPECT_FALSE(takes("7x7", {Variant::kRegisterTile, Staging::kNone, 4, 4, 4, 4, 1, 1}));
  EXPECT_FALSE(takes("63x63", {Variant::kRegisterTile, Staging::kNone, 4, 1, 1, 4, 1, 1}));
  EXPECT_FALSE(takes("7x7", {Variant::kSeparable, Staging::kNone, 4, 4, 1, 4}));
  EXPECT_FALSE(takes("65x3", {.variant = Variant::kFft, .tile = 64}));
}

TEST(ConvOperations, AreEachVariantsOwn) {
  const Workload workload = workload_of("gaussian:8");
  const auto for_each_pixel = [&](const Tuning& tuning) {
    const std::int64_t operations = family().cost(workload, config_of(tuning)).operations.value();
    EXPECT_GE(operations, family().task(workload).operations);
    return operations / (workload.size.elements());
  };
  EXPECT_EQ(for_each_pixel({}), 33 * 33);
  EXPECT_EQ(for_each_pixel(default_tuning(problem_of(workload))), 33 + 33);
  EXPECT_EQ(for_each_pixel({.variant = Variant::kFft, .tile = 256}), 32);
}

TEST(ConvWinner, ServesAnotherFilterOnlyIfItIsOfTheRightKind) {
  const auto serves = [](const std::string& filter, const Tuning& tuning) {
    return family().suitability(workload_of(filter), config_of(tuning)) == Suitability::kPromising;
  };
  const Tuning rows{Variant::kRegisterTile, Staging::kShared, 32, 1, 4, 1};
  const Tuning fft{.variant = Variant::kFft, .tile = 512};
  EXPECT_TRUE(serves("21x21", rows));
  EXPECT_FALSE(serves("3x3", rows));
  EXPECT_FALSE(serves("gaussian:5", rows));
  EXPECT_TRUE(serves("99x99", fft));
  EXPECT_FALSE(serves("9x9", fft));
  EXPECT_FALSE(serves("21x21", {}));
}

TEST(ConvFilter, IsValidOnlyWithinTheLimitsAndWithFiniteTaps) {
  EXPECT_TRUE(is_valid({2, 1, {1, -2}}));
  EXPECT_FALSE(is_valid({}));
  EXPECT_FALSE(is_valid({2, 2, {1, 2, 3}}));
  EXPECT_FALSE(is_valid({1, 1, {NAN}}));
  EXPECT_FALSE(is_valid({1, 1, {1e39}}));
  EXPECT_FALSE(is_valid({4096, 1, std::vector<double>(4096)}));
  EXPECT_FALSE(is_valid({257, 256, std::vector<double>(std::size_t{257} * 256)}));
}

}  // namespace
}  // namespace gtune::conv
