// The ways to convolve, and which problems each can do.
#pragma once

#include <limits>

#include "kernels/conv/factors.hpp"
#include "kernels/conv/pass.hpp"

namespace gtune::conv {

enum class Variant : std::uint8_t {
  kConstant,
  kGlobal,
  kShared,
  kSharedTile,
  kRegisterTile,
  kSeparable,
  kFft
};

/// Where pixels are staged before they reach registers. kScratch runs a separable filter in two launches.
enum class Staging : std::uint8_t { kNone, kShared, kScratch };

/// `gtune list conv` explains each value. A variant ignores those that it does not have.
struct Tuning {
  Variant variant = Variant::kGlobal;
  Staging staging = Staging::kNone;
  int columns = 1;
  int rows = 1;
  int warps_x = 1;
  int warps_y = 1;
  int fixed = 0;
  int constant = 0;
  int block_x = 16;
  int block_y = 16;
  int tile = 0;
  int group_mib = 0;
  int prefetch = 0;
};

constexpr std::size_t kConstantMemoryBytes = std::size_t{64} << 10U;
/// Every supported GPU has this much shared memory for a block.
constexpr int kPortableSharedBytes = 48 << 10;

/// These limits on unrolling keep a compile to a few seconds.
constexpr int kMaxPatchSide = 31;
constexpr int kMaxPatchOperations = 8192;
constexpr int kMaxFixedWidth = 64;

constexpr ElementType sum_type(ElementType type) {
  return type == ElementType::kF64 ? type : ElementType::kF32;
}
constexpr int sum_bytes(ElementType type) { return static_cast<int>(element_bytes(sum_type(type))); }
constexpr int sums_in_vector(ElementType type) { return kVectorBytes / sum_bytes(type); }

/// Whether the filter is within the size limits, has width * height taps, and has only taps that are finite
/// in f32.
inline bool is_valid(const Filter& filter) {
  const auto is_side = [](int side) { return side >= 1 && side <= kMaxFilterSide; };
  return is_side(filter.width) && is_side(filter.height) && filter.width * filter.height <= kMaxTaps &&
         filter.taps.size() == static_cast<std::size_t>(filter.width) * filter.height &&
         std::all_of(filter.taps.begin(), filter.taps.end(),
                     [](double tap) { return std::abs(tap) <= std::numeric_limits<float>::max(); });
}

inline double gain_of(const Filter& filter) {
  double gain = 0;
  for (const double tap : filter.taps) gain += std::abs(tap);
  return gain;
}

inline bool is_separable(const Problem& problem) {
  return factors_of(problem.filter, problem.type).has_value();
}

/// The properties on which a winner's speed depends. The taps' values and the border hardly matter.
struct Kind {
  ElementType type;
  int filter_width;
  int filter_height;
  bool is_separable;

  bool operator==(const Kind& other) const {
    return type == other.type && filter_width == other.filter_width && filter_height == other.filter_height &&
           is_separable == other.is_separable;
  }
};

inline Kind kind_of(const Problem& problem) {
  return {problem.type, problem.filter.width, problem.filter.height, is_separable(problem)};
}

constexpr bool is_tiled_in_registers(const Tuning& tuning) {
  return tuning.variant == Variant::kRegisterTile || tuning.variant == Variant::kSeparable;
}

/// The multiply-adds of a thread that reads straight from global memory.
inline int patch_operations(const Filter& filter, const Tuning& tuning) {
  if (tuning.variant != Variant::kSeparable)
    return tuning.columns * tuning.rows * filter.width * filter.height;
  return tuning.columns * ((tuning.rows + filter.height - 1) * filter.width + tuning.rows * filter.height);
}

/// Whether the tuning can take a filter of this size. This checks neither shared memory nor separability.
inline bool takes_size(const Problem& problem, const Tuning& tuning) {
  const Filter& filter = problem.filter;
  const int side = std::max(filter.width, filter.height);
  if (tuning.variant == Variant::kFft) return tuning.tile > side;
  if (!is_tiled_in_registers(tuning) || tuning.staging == Staging::kScratch) return true;
  if (tuning.staging == Staging::kNone)
    return side <= kMaxPatchSide && patch_operations(filter, tuning) <= kMaxPatchOperations;
  if (tuning.variant == Variant::kRegisterTile) return tuning.fixed == 0 || filter.width <= kMaxFixedWidth;
  return (tap_pitch(filter.width + 3) + tap_pitch(filter.height)) * sum_bytes(problem.type) <=
         kSmallParameterBytes;
}

inline bool fits(const Problem& problem, const Tuning& tuning) {
  return takes_size(problem, tuning) && (tuning.variant != Variant::kSeparable || is_separable(problem));
}

/// Whether the default has an unrolled kernel for this size of filter.
inline bool is_common_size(const Filter& filter) {
  return filter.width == filter.height && (filter.width == 3 || filter.width == 5 || filter.width == 7);
}

/// A tuning whose kernels take a filter of any size.
inline Tuning general_tuning(const Problem& problem) {
  const int vector = sums_in_vector(problem.type);
  if (!is_separable(problem)) return {Variant::kRegisterTile, Staging::kShared, 8 * vector, 1, 4, 1};
  // This is the largest filter whose tiles fit in kPortableSharedBytes.
  constexpr int kMaxSideInOneLaunch = 29;
  if (std::max(problem.filter.width, problem.filter.height) <= kMaxSideInOneLaunch)
    return {Variant::kSeparable, Staging::kShared, vector, 4, 1, 4};
  return {Variant::kSeparable, Staging::kScratch, 4 * vector, 1, 4, 1};
}

/// The configuration for filters, sizes and GPUs that were never tuned.
inline Tuning default_tuning(const Problem& problem) {
  if (!is_common_size(problem.filter)) return general_tuning(problem);
  return {Variant::kRegisterTile, Staging::kNone, sums_in_vector(problem.type), 4, 1, 4, 1, 1};
}

/// On an H100 an FFT becomes as fast as direct sums at about 25x25.
inline bool favours_fft(const Problem& problem) {
  return problem.filter.taps.size() >= 625 && !is_separable(problem);
}

/// Whether a winner for another kind of filter is likely to beat the default on this one.
inline bool is_good_guess(const Problem& problem, const Tuning& tuning) {
  if (tuning.variant == Variant::kFft)
    return favours_fft(problem) && tuning.tile >= 2 * std::max(problem.filter.width, problem.filter.height);
  const Tuning usual = default_tuning(problem);
  return tuning.variant == usual.variant && tuning.staging == usual.staging;
}

}  // namespace gtune::conv
