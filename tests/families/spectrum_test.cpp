#include <gtest/gtest.h>

#include <cmath>
#include <numbers>

#include "tests/kernels/harness/registry.hpp"

#include "tests/families/spectrum/kernels.cuh"
#include "tests/families/test_families.hpp"
#include "tests/kernels/devices.hpp"
#include "tests/kernels/harness/run_job.hpp"

GTUNE_HOST_KERNEL(gtune::spectrum::multiply<float, 1>);
GTUNE_HOST_KERNEL(gtune::spectrum::multiply<float, 4>);
GTUNE_HOST_KERNEL(gtune::spectrum::gather<float>);

namespace gtune::harness {
namespace {

TEST(Spectrum, EveryConfigurationMatchesTheReference) {
  const Family& family = spectrum_family();
  for (const auto [width, height, batch] : {std::array{1, 1, 2}, {2, 3, 1}, {16, 16, 1}, {37, 11, 3}}) {
    const Workload workload{"spectrum", {width, height}, ElementType::kF32, batch};
    const Batch inputs = random_inputs(family, workload);
    const std::vector<Config> configs = enumerate(family.space(workload, example::h100()), {}).valid;
    ASSERT_EQ(configs.size(), 4);
    for (const Config& config : configs) {
      const Batch outputs = run_job(family, workload, config, inputs, {Order::kShuffled}, {1, 1});
      EXPECT_TRUE(matches_reference(family, workload, inputs, outputs)) << to_text(config);
    }
  }
}

TEST(Spectrum, TheReferenceFindsAWaveInItsBin) {
  constexpr int kWidth = 12;
  constexpr int kHeight = 10;
  std::vector<double> wave;
  for (int y = 0; y < kHeight; ++y) {
    for (int x = 0; x < kWidth; ++x)
      wave.push_back(std::sin(2 * std::numbers::pi * (2.0 * x / kWidth + 1.0 * y / kHeight)));
  }
  const std::vector<double> threes(wave.size(), 3);
  for (const ElementType type : {ElementType::kF32, ElementType::kF64}) {
    const Batch inputs{convert(std::as_bytes(std::span{wave}), ElementType::kF64, type),
                       convert(std::as_bytes(std::span{threes}), ElementType::kF64, type)};
    const Batch bins = run_reference(spectrum_family(), {"spectrum", {kWidth, kHeight}, type}, inputs);
    constexpr int kImaginaryPartOfWave = 2 * (1 * spectrum::kBinsPerSide + 2) + 1;
    for (int i = 0; i < 2 * spectrum::kBins; ++i) {
      EXPECT_NEAR(element_at(bins[0].data(), type, i), i == kImaginaryPartOfWave ? -1.5 : 0,
                  type == ElementType::kF64 ? 1e-14 : 1e-6);
    }
  }
}

}  // namespace
}  // namespace gtune::harness
