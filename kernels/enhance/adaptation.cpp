#include "kernels/enhance/adaptation.hpp"

#include <algorithm>

#include "kernels/conv/adaptation.hpp"
#include "kernels/enhance/cpu/enhance_cpu.hpp"
#include "kernels/enhance/settings.hpp"

namespace gtune::enhance {
namespace {

/// Applies one curve to all planes on the host. The kernels make a curve for each plane, which would change
/// the colours.
void apply_one_curve(const Curve& curve, std::span<std::byte> planes) {
  Counts counts{};
  for (const std::byte level : planes) ++counts[std::to_integer<std::size_t>(level)];
  const Table table = table_of(curve, counts);
  for (std::byte& level : planes) level = std::byte{table[std::to_integer<std::size_t>(level)]};
}

Table gamma_table(double exponent, int white) {
  Table table{};
  for (unsigned level = 0; level < kBins; ++level) {
    const double brightness = std::min(1.0, static_cast<double>(level) / white);
    table[level] = static_cast<unsigned char>(std::lround(255 * std::pow(brightness, exponent)));
  }
  return table;
}

}  // namespace

Adaptation adapted(const Workload& workload, const DataTraits& data) {
  const Problem problem = problem_of(workload);
  Adaptation adaptation = problem.chain.filter ? conv::adapted(workload, data) : Adaptation{workload};
  adaptation.uses_full_range = true;
  if (data.has_alpha) --adaptation.workload.batch;
  if (const std::optional<double> exponent = gamma_of(workload); exponent && data.max_value != 0)
    adaptation.device_settings["curve"] = stored_text(gamma_table(*exponent, data.max_value));
  if (data.has_channels && adaptation.workload.batch > 1 && problem.needs_histogram()) {
    adaptation.device_settings["curve"] = stored_text(Curve::gamma(1).table);
    adaptation.finish = std::bind_front(apply_one_curve, problem.chain.curve);
  }
  return adaptation;
}

}  // namespace gtune::enhance
