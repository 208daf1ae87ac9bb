// What is done to each frame: rounds of filtering, and then a curve.
#pragma once

#include <array>
#include <cmath>
#include <optional>

#include "kernels/conv/factors.hpp"
#include "kernels/histogram/problem.hpp"
#include "kernels/smooth/problem.hpp"

namespace gtune::enhance {

using histogram::kBins;
using smooth::kMaxRounds;

/// What each grey level becomes.
using Table = std::array<unsigned char, kBins>;

/// Where a frame's table comes from. The first two read its histogram.
enum class Rule : std::uint8_t { kEqualize, kStretch, kFixed, kInvalid };

struct Curve {
  Rule rule = Rule::kEqualize;
  Table table{};  ///< Used only by kFixed.

  /// Equalises the histogram, as OpenCV's equalizeHist does.
  static Curve equalize() { return {Rule::kEqualize, {}}; }
  /// Maps the frame's darkest level to 0 and its brightest to 255.
  static Curve stretch() { return {Rule::kStretch, {}}; }
  static Curve fixed(const Table& table) { return {Rule::kFixed, table}; }

  /// 255 * (level / 255) ^ exponent, for a finite exponent above 0. Below 1 it brightens.
  static Curve gamma(double exponent) {
    if (!std::isfinite(exponent) || exponent <= 0) return {Rule::kInvalid, {}};
    Table table{};
    for (unsigned level = 0; level < kBins; ++level)
      table[level] = static_cast<unsigned char>(std::lround(255 * std::pow(level / 255.0, exponent)));
    return fixed(table);
  }
};

/// Converts to a conv::Border, which is kWrap by default, and remembers whether the caller chose one.
class BorderChoice {
 public:
  constexpr BorderChoice() = default;
  // NOLINTBEGIN(google-explicit-constructor): it stands for a border
  constexpr BorderChoice(conv::Border border) : chosen_{border} {}
  constexpr operator conv::Border() const { return chosen_.value_or(conv::Border::kWrap); }
  // NOLINTEND(google-explicit-constructor)
  constexpr explicit operator int() const { return static_cast<int>(conv::Border{*this}); }

  /// Unless a border was chosen, a Gaussian or box filter brings its own.
  [[nodiscard]] conv::Border with(const conv::Filter& filter) const {
    return chosen_.value_or(filter.usual_border.value_or(*this));
  }

 private:
  std::optional<conv::Border> chosen_;
};

struct Chain {
  std::optional<conv::Filter> filter;  ///< Unset for smooth's rounded mean of five pixels.
  BorderChoice border{};
  int rounds = 10;
  Curve curve{};
};

/// Frames are row-major bytes, and lie one after another without padding.
struct Problem {
  int width = 0;
  int height = 0;
  Chain chain;

  [[nodiscard]] std::int64_t pixels() const { return std::int64_t{width} * height; }
  [[nodiscard]] bool needs_histogram() const { return chain.curve.rule != Rule::kFixed; }
};

/// The convolution that one round computes, or nothing if smooth's kernels do the rounds. smooth supports
/// only the wrapping border, so conv computes the mean at other borders. The results agree, because the mean
/// is never near enough to a tie for f32 to round it differently.
inline std::optional<conv::Problem> convolution_of(const Problem& problem) {
  const Chain& chain = problem.chain;
  if (chain.rounds == 0 || (!chain.filter && chain.border == conv::Border::kWrap)) return std::nullopt;
  const conv::Filter cross{3, 3, {0, 0.2, 0, 0.2, 0.2, 0.2, 0, 0.2, 0}};
  const conv::Filter filter = chain.filter.value_or(cross);
  return conv::Problem{ElementType::kU8, problem.width, problem.height, filter, chain.border.with(filter)};
}

inline smooth::Problem smoothing_of(const Problem& problem) {
  return {smooth::Arithmetic::kU8, problem.width, problem.height, problem.chain.rounds};
}

}  // namespace gtune::enhance
