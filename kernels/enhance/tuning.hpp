// The ways to run a chain, and which problems each can do.
#pragma once

#include "kernels/conv/launches.hpp"
#include "kernels/enhance/chain.hpp"
#include "kernels/smooth/enqueue.hpp"

namespace gtune::enhance {

enum class Variant : std::uint8_t { kRoundTrips, kResident, kFused };

/// `gtune list enhance` explains each value. A chain uses either `smoothing` or `convolving`, and the unused
/// one keeps its default.
struct Tuning {
  Variant variant = Variant::kRoundTrips;
  int plain = 0;
  int threads = 256;
  int blocks_per_sm = 4;
  int copies = 1;
  int gather = 0;
  smooth::Tuning smoothing{smooth::Variant::kPlain, 16, 16};
  conv::Tuning convolving;
};

/// The order of the sums is part of the answer, so a filter that has factors must take two passes.
inline conv::Tuning with_right_passes(conv::Tuning tuning, const conv::Problem& convolution) {
  tuning.variant = conv::is_separable(convolution) ? conv::Variant::kSeparable : conv::Variant::kRegisterTile;
  return tuning;
}

inline conv::Tuning baseline_convolving(const conv::Problem& convolution) {
  if (!conv::is_separable(convolution)) return {};
  return {conv::Variant::kSeparable, conv::Staging::kScratch, 4, 1, 4, 1};
}

/// The configuration for sizes, chains and GPUs that were never tuned. It does not fuse conv's filters or
/// fixed curves, because that would triple the kernels that every header compiles.
inline Tuning default_tuning(const Problem& problem) {
  Tuning tuning;
  if (const auto convolution = convolution_of(problem)) {
    tuning.variant = Variant::kResident;
    // Unrolling larger filters too would add 25% to the compile time of every header.
    const bool unrolls = convolution->filter.width <= 3;
    tuning.convolving = with_right_passes(
        (unrolls ? conv::default_tuning : conv::general_tuning)(*convolution), *convolution);
  } else {
    tuning.variant = problem.needs_histogram() ? Variant::kFused : Variant::kResident;
    tuning.smoothing = smooth::default_tuning(smooth::Arithmetic::kU8);
  }
  return tuning;
}

inline bool fits(const Problem& problem, const Tuning& tuning) {
  if (tuning.plain != 0) return true;
  const auto convolution = convolution_of(problem);
  if (!convolution) return tuning.smoothing.variant == smooth::Variant::kRegisterTile;
  const conv::Tuning& convolving = tuning.convolving;
  return convolving.variant == with_right_passes(convolving, *convolution).variant &&
         conv::fits(*convolution, convolving) &&
         (tuning.variant != Variant::kFused || conv::launches_of(*convolution, convolving, true).size() == 1);
}

/// Whether a winner for another chain is likely to beat the default on this one.
inline bool is_good_guess(const Problem& problem, const Tuning& tuning) {
  const auto convolution = convolution_of(problem);
  if (!convolution) return smooth::is_deep_enough(smoothing_of(problem), tuning.smoothing);
  return tuning.plain == 0 && tuning.convolving.staging ==
                                  with_right_passes(conv::default_tuning(*convolution), *convolution).staging;
}

/// The settings on which a winner's speed depends. The values of the taps and of a fixed curve hardly matter.
struct Kind {
  int filter_width = 0;  ///< 0 if smooth does the rounds.
  int filter_height = 0;
  int rounds = 0;
  bool needs_histogram = false;

  bool operator==(const Kind& other) const {
    return filter_width == other.filter_width && filter_height == other.filter_height &&
           rounds == other.rounds && needs_histogram == other.needs_histogram;
  }
};

inline Kind kind_of(const Problem& problem) {
  const conv::Filter filter = convolution_of(problem).value_or(conv::Problem{}).filter;
  return {filter.width, filter.height, problem.chain.rounds, problem.needs_histogram()};
}

}  // namespace gtune::enhance
