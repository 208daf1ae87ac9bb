#include "viewer/models/kernel_tables.hpp"

#include <fmt/format.h>

#include "common/symbol_names.hpp"
#include "common/units.hpp"

namespace gtune::viewer {

std::string launch_text(const LaunchShape& shape) {
  return fmt::format("grid {}, block {}", fmt::join(shape.grid, "x"), fmt::join(shape.block, "x"));
}

std::vector<TextTable> counter_tables(const CounterReport& report) {
  if (report.kernels.empty()) return {{"Hardware counters", "l", {}, {{"Not read: " + report.unavailable}}}};
  std::vector<TextTable> tables;
  for (const KernelCounters& kernel : report.kernels) {
    TextTable& table = tables.emplace_back(TextTable{"Counters of " + short_name(kernel.name), "rl"});
    for (const auto& [metric, value] : kernel.values) table.rows.push_back({format_number(value), metric});
  }
  return tables;
}

}  // namespace gtune::viewer
