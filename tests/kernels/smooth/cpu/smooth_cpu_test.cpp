#include "kernels/smooth/cpu/smooth_cpu.hpp"

#include <gtest/gtest.h>

#include <array>
#include <cmath>
#include <cstring>
#include <limits>
#include <memory>
#include <random>
#include <stdexcept>
#include <vector>

#include "kernels/common/half.hpp"
#include "kernels/smooth/cpu/tile.hpp"

namespace gtune::smooth {
namespace {

using Images = std::vector<std::byte>;

constexpr std::byte kPoison{0xee};

template <typename Pixel>
void append(Images& images, Pixel pixel) {
  for (const std::byte byte : std::bit_cast<std::array<std::byte, sizeof pixel>>(pixel))
    images.push_back(byte);
}

Images random_images(const Problem& problem, std::int64_t batch) {
  std::mt19937 random{7};
  Images images;
  while (images.size() < image_bytes(problem) * batch) {
    const double value = std::generate_canonical<double, 53>(random);
    if (problem.arithmetic == Arithmetic::kF64) append(images, value);
    if (problem.arithmetic == Arithmetic::kF32) append(images, static_cast<float>(value));
    if (problem.arithmetic == Arithmetic::kF16) append(images, to_half(value));
    if (problem.arithmetic == Arithmetic::kU8) append(images, static_cast<std::uint8_t>(value * 256));
    // Dark enough that only some sums saturate.
    if (problem.arithmetic == Arithmetic::kMatlabU8) append(images, static_cast<std::uint8_t>(value * 90));
  }
  return images;
}

double pixel_at(Arithmetic arithmetic, const Images& images, std::size_t index) {
  const auto read = [&](auto pixel) {
    std::memcpy(&pixel, &images[index * sizeof pixel], sizeof pixel);
    return pixel;
  };
  if (arithmetic == Arithmetic::kF64) return read(double{});
  if (arithmetic == Arithmetic::kF32) return read(float{});
  return arithmetic == Arithmetic::kF16 ? to_double(read(Half{})) : read(std::uint8_t{});
}

/// What a tolerance is a fraction of.
enum class Scale : std::uint8_t { kOne, kEachPixel };

testing::AssertionResult matches_reference(const Problem& problem, const Images& in, const Images& out,
                                           Scale scale = Scale::kOne) {
  Images expected(in.size());
  reference(problem, static_cast<std::int64_t>(in.size() / image_bytes(problem)), in.data(), expected.data());
  double tolerance = 0;
  if (problem.arithmetic == Arithmetic::kF32) tolerance = 0x1p-23 * (4 + problem.rounds);
  if (problem.arithmetic == Arithmetic::kF64) tolerance = 0x1p-52 * (4 + problem.rounds);
  for (std::size_t i = 0; i < in.size() / pixel_bytes(problem.arithmetic); ++i) {
    const double want = pixel_at(problem.arithmetic, expected, i);
    const double got = pixel_at(problem.arithmetic, out, i);
    if (got == want || std::abs(got - want) <= tolerance * (scale == Scale::kOne ? 1 : std::abs(want)) ||
        (std::isnan(got) && std::isnan(want)))
      continue;
    return testing::AssertionFailure() << problem.width << "x" << problem.height << ", " << problem.rounds
                                       << " rounds: pixel " << i << " is " << got << ", not " << want;
  }
  return testing::AssertionSuccess();
}

testing::AssertionResult smooths_correctly(const Problem& problem, const CpuConfig& config,
                                           std::int64_t batch) {
  const Images in = random_images(problem, batch);
  Images out(in.size() + 1, kPoison);
  cpu_job_of(problem, config)({{in.data()}, {out.data()}}, batch);
  if (out.back() != kPoison) return testing::AssertionFailure() << "wrote past the end";
  return matches_reference(problem, in, out)
         << " (threads " << config.threads << ", depth " << config.depth << ", band rows " << config.band_rows
         << ", batch " << batch << ")";
}

/// Smooths one image as a single tile with each instruction set, since cpu_job_of uses only the fastest.
void expect_all_instruction_sets_agree(const Problem& problem, const Images& in, Scale scale = Scale::kOne) {
  const std::size_t bytes =
      pitch_bytes(problem.arithmetic, problem.width, problem.rounds) * (problem.height + 2 * problem.rounds);
  Images storage(bytes + kLineBytes);
  void* workspace = storage.data();
  std::size_t room = storage.size();
  std::align(kLineBytes, bytes, workspace, room);
  for (const InstructionSet instructions : usable_instruction_sets()) {
    Images out(in.size(), kPoison);
    const Tile whole{.in = in.data(),
                     .out = out.data(),
                     .image_width = problem.width,
                     .image_height = problem.height,
                     .width = problem.width,
                     .height = problem.height,
                     .rounds = problem.rounds};
    tile_kernel(problem.arithmetic, instructions)(whole, static_cast<std::byte*>(workspace));
    EXPECT_TRUE(matches_reference(problem, in, out, scale))
        << " in instruction set " << static_cast<int>(instructions);
  }
}

class CpuSmootherIn : public testing::TestWithParam<Arithmetic> {};

TEST_P(CpuSmootherIn, MatchesTheReferenceOnAwkwardSizesAndSettings) {
  std::mt19937 random{1};
  const auto pick = [&](std::initializer_list<int> values) {
    return values.begin()[random() % values.size()];
  };
  for (const int width : {1, 2, 3, 15, 33, 64, 257, 1025}) {
    for (const int height : {1, 2, 5, 31, 70}) {
      const CpuConfig config{pick({1, 2, 3}), pick({1, 2, 3, 10, 16}), pick({1, 7, 32, 256})};
      ASSERT_TRUE(
          smooths_correctly({GetParam(), width, height, pick({0, 1, 2, 7, 10, 25})}, config, pick({1, 3})));
    }
  }
}

TEST_P(CpuSmootherIn, HandlesBatchesOfTinyImagesLargerThanItsSpareBuffer) {
  EXPECT_TRUE(smooths_correctly({GetParam(), 17, 16, 3}, {.threads = 2, .depth = 1}, 2001));
}

TEST_P(CpuSmootherIn, AcceptsExtremeSettings) {
  constexpr int kHuge = std::numeric_limits<int>::max();
  EXPECT_TRUE(
      smooths_correctly({GetParam(), 9, 5, 300}, {.threads = 7, .depth = kHuge, .band_rows = kHuge}, 1));
  EXPECT_TRUE(smooths_correctly({GetParam(), 2, 4500, 2}, {.band_rows = kHuge}, 1));
}

TEST_P(CpuSmootherIn, GivesTheSameAnswerInEveryInstructionSet) {
  const Problem problem{GetParam(), 203, 57, 6};
  expect_all_instruction_sets_agree(problem, random_images(problem, 1));
}

std::string name_of(const testing::TestParamInfo<Arithmetic>& test) {
  return std::array{"U8", "MatlabU8", "F16", "F32", "F64"}[static_cast<std::size_t>(test.param)];
}

INSTANTIATE_TEST_SUITE_P(EveryArithmetic, CpuSmootherIn,
                         testing::Values(Arithmetic::kU8, Arithmetic::kMatlabU8, Arithmetic::kF16,
                                         Arithmetic::kF32, Arithmetic::kF64),
                         name_of);

TEST(CpuSmoother, DividesEveryPossibleSumOfBytesExactly) {
  // Row 1 sees each sum in every third column.
  constexpr int kWidth = 3 * (5 * 255 + 1);
  Images in(std::size_t{kWidth} * 3);
  for (int sum = 0; sum <= 5 * 255; ++sum) {
    int share = sum;
    for (const int offset : {1, kWidth, kWidth + 1, kWidth + 2, 2 * kWidth + 1}) {
      in[3 * sum + offset] = static_cast<std::byte>(std::min(share, 255));
      share = std::max(share - 255, 0);
    }
  }
  expect_all_instruction_sets_agree({Arithmetic::kU8, kWidth, 3, 1}, in);
  expect_all_instruction_sets_agree({Arithmetic::kMatlabU8, kWidth, 3, 1}, in);
}

TEST(CpuSmoother, DividesEveryPossibleSumOfHalvesExactly) {
  // The zeros above and below each value have it as their sum.
  constexpr int kHalves = 1 << 16;
  Images in;
  for (int bits = 0; bits < kHalves; ++bits) append(in, static_cast<Half>(bits));
  in.resize(3 * in.size());
  expect_all_instruction_sets_agree({Arithmetic::kF16, kHalves, 3, 1}, in);
}

TEST(CpuSmoother, CanBeRunAgainOnAnotherBatch) {
  const Problem problem{Arithmetic::kU8, 40, 90, 4};
  const CpuWork smoother = cpu_job_of(problem, {.threads = 2, .depth = 2});
  for (const std::int64_t batch : {5, 0, 1}) {
    const Images in = random_images(problem, batch);
    Images out(in.size(), kPoison);
    smoother({{in.data()}, {out.data()}}, batch);
    EXPECT_TRUE(matches_reference(problem, in, out));
  }
}

TEST(CpuSmoother, RefusesSizesAndSettingsOutOfRange) {
  EXPECT_THROW(cpu_job_of({Arithmetic::kU8, 0, 4, 1}, {}), std::invalid_argument);
  EXPECT_THROW(cpu_job_of({Arithmetic::kU8, 4, kMaxSide + 1, 1}, {}), std::invalid_argument);
  EXPECT_THROW(cpu_job_of({Arithmetic::kU8, 4, 4, -1}, {}), std::invalid_argument);
  EXPECT_THROW(cpu_job_of({Arithmetic::kU8, 4, 4, 1}, {.depth = 0}), std::invalid_argument);
}

TEST(CpuSmoother, NeitherOverflowsNorLosesTinyPixelsInAnyInstructionSet) {
  const auto check = [](Arithmetic arithmetic, auto tiny, auto largest) {
    const Problem problem{arithmetic, 200, 90, 10};
    Images in;
    for (int i = 0; i < problem.width * problem.height; ++i)
      append(in, i / problem.width / 6 == 8 && i % 100 < 9 ? largest : tiny);
    expect_all_instruction_sets_agree(problem, in, Scale::kEachPixel);
  };
  check(Arithmetic::kF16, to_half(0x1p-23), to_half(65504));
  check(Arithmetic::kF32, 0x1.3p-126F, std::numeric_limits<float>::max());
  check(Arithmetic::kF64, 0x1.3p-1022, std::numeric_limits<double>::max());
}

}  // namespace
}  // namespace gtune::smooth
