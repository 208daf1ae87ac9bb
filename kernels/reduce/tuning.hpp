// A configuration of reduce, and how it divides a problem.
#pragma once

#include <algorithm>
#include <tuple>

#include "kernels/reduce/problem.hpp"

namespace gtune::reduce {

enum class Variant : std::uint8_t { kTree, kSecondKernel, kLastBlock, kAtomics, kCollector, kGroups };

/// `gtune list reduce` explains each value. A variant ignores those that it does not have. Nothing is derived
/// from the GPU or the batch, so that neither can change the order of a sum.
struct Tuning {
  Variant variant = Variant::kTree;
  int block = 256;
  int loads = 1;
  int steps = 1;
  int lanes = 1;
  int streaming = 0;
};

constexpr bool operator==(const Tuning& a, const Tuning& b) {
  return std::tie(a.variant, a.block, a.loads, a.steps, a.lanes, a.streaming) ==
         std::tie(b.variant, b.block, b.loads, b.steps, b.lanes, b.streaming);
}

/// One block combines an image's totals, so a huge image gets longer pieces instead of more.
constexpr std::int64_t kMaxPieces = 8192;
/// The most vectors that a configuration may ask a thread to add in a row, which bounds the rounding error.
constexpr std::int64_t kMaxThreadVectors = 256;

constexpr std::int64_t piece_vectors(const Problem& problem, const Tuning& tuning) {
  const std::int64_t step = std::int64_t{tuning.block} * tuning.loads;
  return step * std::max<std::int64_t>(tuning.steps, divide_up(image_vectors(problem), step * kMaxPieces));
}
constexpr std::int64_t piece_count(const Problem& problem, const Tuning& tuning) {
  return divide_up(image_vectors(problem), piece_vectors(problem, tuning));
}

constexpr bool fits(const Problem& problem, const Tuning& tuning) {
  return tuning.variant != Variant::kGroups || image_vectors(problem) <= tuning.lanes * kMaxThreadVectors;
}

constexpr bool is_reproducible(const Problem& problem, const Tuning& tuning) {
  return tuning.variant != Variant::kAtomics || !order_matters(problem);
}

/// The configuration for sizes and GPUs that were never tuned. Its results are reproducible.
constexpr Tuning default_tuning(const Problem& problem) {
  constexpr int kLoads = 4;
  const std::int64_t vectors = image_vectors(problem);
  if (vectors > 2 * kLoads * kWarpSize) return {Variant::kCollector, 256, kLoads};
  // Two lanes fill a sector of memory. On an H100, two or three vectors for each lane are best.
  int lanes = vectors > 1 ? 2 : 1;
  while (lanes < kWarpSize && std::int64_t{3} * lanes < vectors) lanes *= 2;
  return {Variant::kGroups, 256, kLoads, 1, lanes};
}

constexpr std::int64_t image_threads(const Problem& problem, const Tuning& tuning) {
  if (tuning.variant == Variant::kGroups) return tuning.lanes;
  if (tuning.variant == Variant::kTree)
    return divide_up<std::int64_t>(problem.length, tuning.block) * tuning.block;
  return piece_count(problem, tuning) * tuning.block;
}

/// Whether a winner from another size or batch is a reasonable guess for this one. A winner is rejected if,
/// unlike the default, it leaves most of a GPU idle or launches far more threads than there is work.
constexpr bool is_in_proportion(const Problem& problem, const Tuning& tuning, std::int64_t images) {
  constexpr double kGpuThreads = 1 << 17;
  const auto threads = [&](const Tuning& of) {
    return static_cast<double>(image_threads(problem, of)) * static_cast<double>(images);
  };
  const double usual = threads(default_tuning(problem));
  const auto all_vectors = static_cast<double>(images) * static_cast<double>(image_vectors(problem));
  return fits(problem, tuning) && 4 * threads(tuning) >= std::min(usual, kGpuThreads) &&
         threads(tuning) <= std::max({2 * usual, all_vectors, kGpuThreads});
}

}  // namespace gtune::reduce
