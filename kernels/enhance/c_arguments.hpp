// A chain as enhance's library takes it. All throw library::Error.
#pragma once

#include "gtune_enhance.h"
#include "kernels/conv/c_arguments.hpp"
#include "kernels/enhance/chain.hpp"

namespace gtune::enhance {

inline Curve checked_curve(const gtune_chain& chain) {
  if (chain.curve == GTUNE_EQUALIZE) return Curve::equalize();
  if (chain.curve == GTUNE_STRETCH) return Curve::stretch();
  if (chain.curve == GTUNE_GAMMA) {
    const Curve curve = Curve::gamma(chain.gamma);
    library::require(curve.rule != Rule::kInvalid, "gamma must be finite and above 0");
    return curve;
  }
  library::require(chain.curve == GTUNE_TABLE, "curve is none of GTUNE_EQUALIZE to GTUNE_TABLE");
  library::require(chain.table != nullptr, "the curve's table is NULL");
  Table table{};
  std::copy_n(chain.table, table.size(), table.begin());
  return Curve::fixed(table);
}

inline Chain checked_chain(const gtune_chain* given) {
  if (given == nullptr) return {};
  library::require_within(given->rounds, "rounds", 0, kMaxRounds);
  Chain chain{{}, conv::checked_border(given->border), given->rounds, checked_curve(*given)};
  if (given->filter != nullptr) chain.filter = conv::checked_filter(given->filter);
  return chain;
}

/// A name, a gamma, or 256 levels.
struct CurveArgument {
  explicit CurveArgument(const gtune_value& value) {
    if (value.text != nullptr)
      kind = library::choice_in(value.text, "a curve that is no number", {"equalize", "stretch"});
    if (value.data == nullptr) return;
    const std::vector<double> numbers = library::numbers_in(value, "the curve");
    kind = numbers.size() == 1 ? GTUNE_GAMMA : GTUNE_TABLE;
    gamma = numbers.at(0);
    if (kind == GTUNE_GAMMA) return;
    library::require(numbers.size() == kBins, "the curve must be one gamma, or 256 levels",
                     GTUNE_WRONG_SHAPE);
    std::ranges::transform(numbers, table.begin(), [](double level) {
      library::require(level >= 0 && level <= 255 && level == std::round(level),
                       "the curve's levels must be integers from 0 to 255");
      return static_cast<unsigned char>(level);
    });
  }

  gtune_curve kind = GTUNE_EQUALIZE;
  double gamma = 0;
  Table table{};
};

inline library::SettingValue value_of(const Curve& curve) {
  if (curve.rule != Rule::kFixed) return {curve.rule == Rule::kEqualize ? "equalize" : "stretch", {}, {}};
  return {std::nullopt, {curve.table.begin(), curve.table.end()}, {kBins}};
}

}  // namespace gtune::enhance
