#include "viewer/models/content.hpp"

#include <algorithm>

#include <fmt/format.h>
#include "common/symbol_names.hpp"
#include "common/units.hpp"

namespace gtune::viewer {

std::string Content::pick(const Picks& picks, const std::string& name, std::vector<std::string> options,
                          std::size_t usual) {
  const auto picked = picks.find(name);
  const bool is_offered = picked != picks.end() && std::ranges::count(options, picked->second) > 0;
  std::string chosen = is_offered ? picked->second : options.at(usual);
  pickers.push_back({name, std::move(options), chosen});
  return chosen;
}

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
