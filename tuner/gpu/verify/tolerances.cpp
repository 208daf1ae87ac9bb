// The constants that derive an element's tolerance from its type and the spec. docs/reference/verification.md
// has the rule.
#include <algorithm>
#include <cmath>

#include "tuner/gpu/verify/right_answer.hpp"

namespace gtune {
namespace {

struct FloatNumbers {
  double tolerance;  ///< Allows for sums of a few thousand terms in any order.
  double step;       ///< Well above the rounding of such sums, and at least one unit in the last place.
  double tiniest;
  double spread_cap;
};

FloatNumbers numbers_for(ElementType type) {
  if (type == ElementType::kF64) return {1e-12, 0x1p-41, 0x1p-1074, 0.01};
  if (type == ElementType::kF16) return {1e-2, 0x1p-9, 0x1p-24, 0.1};
  if (type == ElementType::kBF16) return {4e-2, 0x1p-6, 0x1p-133, 0.2};
  return {2e-5, 0x1p-17, 0x1p-149, 0.01};
}

/// For only about one element in 50,000, the largest effect of eight perturbations is below a third of the
/// typical effect.
constexpr double kSpreadFactor = 3;
/// Terms that cancel inside a formula, as in 1 + tanh(x), are about as large as the neighbours' results.
constexpr double kNeighboursShare = 1.0 / 8;
constexpr double kLastPlaces = 2;

}  // namespace

probes::Allowance allowance_for(const TestBuffer& buffer, ElementType type, const Survey& answer,
                                const Strictness& strictness, double step) {
  const std::optional<double> absolute = buffer.absolute_tolerance;
  if (absolute == 0 || buffer.tolerance == 0) return {};
  if (absolute && (strictness.is_timed_data || is_integer(type))) return {.at_least = *absolute};
  if (is_integer(type)) {
    const double largest = std::max(std::abs(answer.lowest), std::abs(answer.highest));
    return {.at_least = buffer.tolerance.value_or(0) * largest, .of_spread = 1, .is_capped = true};
  }
  const FloatNumbers usual = numbers_for(type);
  const std::optional<double> given = absolute ? *absolute / strictness.timed_full_scale : buffer.tolerance;
  probes::Allowance rule{.of_own_scale = usual.tolerance,
                         .of_neighbours_scale = usual.tolerance * kNeighboursShare,
                         .of_value = kLastPlaces * epsilon_of(type),
                         .tiniest = kLastPlaces * usual.tiniest,
                         .at_least = absolute.value_or(0),
                         .of_spread = kSpreadFactor * std::min(1.0, usual.step / step),
                         // Counts change with every perturbation that moves a value across the edge of a bin.
                         .spread_cap = answer.holds_small_integers ? 0 : usual.spread_cap,
                         // Without the cap, a chaotic kernel would pass with any result. On additional data
                         // that loses only one check, whereas the cap could raise a false alarm for a sum
                         // that happens to cancel.
                         .is_capped = strictness.is_timed_data || answer.holds_small_integers};
  if (!given && !strictness.is_from_answer) return rule;
  rule.of_own_scale = 0;
  rule.of_neighbours_scale = given.value_or(usual.tolerance);
  rule.of_spread *= std::min(1.0, rule.of_neighbours_scale / usual.tolerance);
  return rule;
}

double nudge_step(const Signature& signature, const TestData& data) {
  double step = 0;
  for (const auto& [name, input] : data.inputs) {
    if (!is_integer(input.array.type)) step = std::max(step, numbers_for(input.array.type).step);
  }
  for (const BufferSpec& output : signature.outputs) {
    if (step > 0 && !is_integer(output.type)) step = std::max(step, numbers_for(output.type).step);
  }
  return step;
}

double leeway_between_runs(ElementType type) {
  return std::clamp(0.05 / numbers_for(type).tolerance, 1.0, 250.0);
}

/// A marker, such as FLT_MAX for "unreached" or -1e9 for "masked", would make every error look tiny. A sum
/// may dwarf the other values too, but it is hardly ever so large or so round.
double full_scale_of(const GpuArray& answer, const Survey& survey, const GpuArrays& arrays) {
  constexpr double kDwarfing = 1e6;
  const double largest = std::max(std::abs(survey.lowest), std::abs(survey.highest));
  if (largest < kDwarfing) return largest > 0 ? largest : 1;
  const auto round = static_cast<float>(std::pow(10.0, std::round(std::log10(std::min(largest, 1e30)))));
  if (largest < 1e30 && static_cast<float>(largest) != round) return largest;
  const Bytes data = arrays.download(answer.bytes());
  double next = 0;
  for (std::size_t i = 0; i < answer.count; ++i) {
    const double magnitude = std::abs(element_at(data.data(), answer.type, i));
    if (magnitude < largest) next = std::max(next, magnitude);
  }
  return next > 0 && largest > kDwarfing * next ? next : largest;
}

}  // namespace gtune
