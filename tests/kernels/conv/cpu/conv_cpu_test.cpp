#include "kernels/conv/cpu/conv_cpu.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <limits>
#include <random>

#include "kernels/conv/factors.hpp"
#include "kernels/conv/filter_setting.hpp"
#include "kernels/conv/problem.hpp"

namespace gtune::conv {
namespace {

/// Taps of both signs, so that bytes saturate at both ends.
Filter random_filter(int width, int height, bool has_factors, std::uint64_t seed) {
  Filter filter{width, height, {}};
  const double scale = 3 / std::sqrt(width * height);
  for (int y = 0; y < height; ++y) {
    for (int x = 0; x < width; ++x) {
      const double factor = has_factors ? random_unit(seed + 1, y) + 0.5 : 1;
      filter.taps.push_back(scale * factor * (random_unit(seed, has_factors ? x : y * width + x) - 0.4));
    }
  }
  return filter;
}

class EveryKernel : public testing::TestWithParam<ElementType> {
 protected:
  /// The output lies between guards, and off its alignment.
  static void expect_ordered_result(const Problem& problem, const CpuConfig& config, const Bytes& in) {
    constexpr std::size_t kGuard = 67;
    const auto images = static_cast<std::int64_t>(in.size() / image_bytes(problem));
    const Bytes untouched(in.size() + 2 * kGuard, std::byte{0xA5});
    Bytes expected = untouched;
    ordered_reference(problem, config.factored, images, in.data(), expected.data() + kGuard);
    for (const InstructionSet instructions : usable_instruction_sets()) {
      Bytes out = untouched;
      cpu_job_of(problem, config, instructions)({{in.data()}, {out.data() + kGuard}}, images);
      EXPECT_TRUE(out == expected) << images << " of " << problem.width << "x" << problem.height
                                   << ", filter " << problem.filter.width << "x" << problem.filter.height
                                   << ", " << name(problem.border) << ", factored " << config.factored
                                   << ", instruction set " << static_cast<int>(instructions);
    }
  }

  static void check(int width, int height, const Filter& filter, Border border, const CpuConfig& config,
                    std::size_t images = 1) {
    expect_ordered_result({GetParam(), width, height, filter, border}, config,
                          random_elements(GetParam(), images * width * height, width));
  }
};

TEST_P(EveryKernel, EqualsTheOrderedReferenceOnRandomProblems) {
  std::mt19937 random{7};
  const auto up_to = [&](int most) { return static_cast<int>(random() % most) + 1; };
  for (int trial = 0; trial < 300; ++trial) {
    const int side = trial % 5 == 0 ? 20 : 7;
    const Filter filter = random_filter(up_to(side), up_to(side), trial % 2 == 0, trial);
    const CpuConfig config{trial % 7 == 0 ? 3 : 1, up_to(8), trial % 6 != 0};
    check(up_to(trial % 3 == 0 ? 20 : 230), up_to(14), filter, static_cast<Border>(up_to(4) - 1), config,
          up_to(3));
  }
}

TEST_P(EveryKernel, FusesThePassesOfSmallSquareFilters) {
  for (const int side : {3, 5, 7}) {
    Filter filter{side, side, {}};
    // Short taps have exact products, so the filter has factors in f64 too.
    for (int at = 0; at < side * side; ++at) {
      const int down = at / side * 3 - 2;
      filter.taps.push_back((at % side + 1) * down / 512.0);
    }
    ASSERT_TRUE(factors_of(filter, GetParam()));
    for (const Border border : every<Border>()) {
      for (const int width : {7, 8, 16, 31, 32, 33, 64, 65, 200})
        check(width, width % 11 + 1, filter, border, {2, 3});
    }
  }
}

TEST_P(EveryKernel, JoinsStripsOfWideImages) {
  for (const Border border : every<Border>()) {
    check(4133, 5, random_filter(6, 3, false, 1), border, {4, 1}, 2);
    check(2049, 4, gaussian(1), border, {2, 1});
    check(400, 2, random_filter(2, 700, false, 2), border, {});
  }
}

TEST_P(EveryKernel, TakesFiltersLargerThanTheImage) {
  for (const Border border : every<Border>()) {
    check(1, 1, random_filter(9, 8, false, 3), border, {});
    check(3, 2, gaussian(20), border, {});
    check(17, 1, random_filter(kMaxFilterSide, 1, false, 4), border, {});
  }
}

TEST_P(EveryKernel, SharesOutBatchesOfTinyImages) {
  check(3, 5, random_filter(3, 3, false, 5), Border::kWrap, {4}, 1001);
}

TEST_P(EveryKernel, RoundsTiesAndOverflowsAsTheReferenceDoes) {
  const double largest = std::numeric_limits<float>::max();
  Bytes ramp(256);
  for (std::size_t at = 0; at < ramp.size(); ++at) ramp[at] = static_cast<std::byte>(at);
  const Bytes in = convert(ramp, ElementType::kU8, GetParam());
  for (const double tap : {0.5, 0x1.fffffep-2, 1.5, 1 + 0x1p-11, -1.0, 1e-7, 1e8, largest, -largest})
    expect_ordered_result({GetParam(), 256, 1, {1, 1, {tap}}}, {}, in);
}

INSTANTIATE_TEST_SUITE_P(CpuConvolver, EveryKernel, testing::ValuesIn(pixel_types()),
                         [](const auto& test) { return std::string{name(test.param)}; });

TEST(CpuConvolver, MakesZeroOfAByteWhoseSumIsNan) {
  const double infinity = std::numeric_limits<double>::infinity();
  const Bytes in(100);
  for (const InstructionSet instructions : usable_instruction_sets()) {
    Bytes out(100, std::byte{1});
    cpu_job_of({ElementType::kU8, 100, 1, {1, 1, {infinity}}}, {}, instructions)({{in.data()}, {out.data()}},
                                                                                 1);
    EXPECT_EQ(out, in);
  }
}

TEST(CpuConvolver, ForgetsTheImageBefore) {
  const Problem problem{ElementType::kF32, 21, 6, gaussian(1)};
  const Bytes nans(image_bytes(problem), std::byte{0xFF});
  const Bytes zeros(nans.size());
  Bytes out(nans.size());
  const CpuWork convolver = cpu_job_of(problem, {});
  convolver({{nans.data()}, {out.data()}}, 1);
  convolver({{nullptr}, {nullptr}}, 0);
  convolver({{zeros.data()}, {out.data()}}, 1);
  EXPECT_EQ(out, zeros);
}

TEST(CpuConvolver, RefusesWhatItCannotDo) {
  const auto type = ElementType::kF32;
  EXPECT_THROW(cpu_job_of({type, 0, 4, gaussian(1)}, {}), std::invalid_argument);
  EXPECT_THROW(cpu_job_of({type, 4, 4, {2, 2, {1}}}, {}), std::invalid_argument);
  EXPECT_THROW(cpu_job_of({type, 4, 4, gaussian(1)}, {0}), std::invalid_argument);
}

}  // namespace
}  // namespace gtune::conv
