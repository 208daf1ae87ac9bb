#include "kernels/conv/from_records.hpp"

#include <fmt/format.h>

#include "kernels/space.hpp"

namespace gtune::conv {

Problem problem_of(const Workload& workload) {
  return {workload.precision, static_cast<int>(workload.size.width()),
          static_cast<int>(workload.size.height()), filter_of(workload), border_of(workload)};
}

Tuning tuning_of(const Config& config) {
  const auto variant = variant_in<Variant>(config, "conv");
  const auto get = [&](const char* name, int absent) {
    return static_cast<int>(integer_or(config, name, absent));
  };
  const Tuning usual;
  return {.variant = variant,
          .staging = static_cast<Staging>(get("staging", 0)),
          .columns = get("columns", usual.columns),
          .rows = get("rows", usual.rows),
          .warps_x = get("warps_x", usual.warps_x),
          .warps_y = get("warps_y", usual.warps_y),
          .fixed = get("fixed", usual.fixed),
          .constant = get("constant", usual.constant),
          .block_x = get("block_x", usual.block_x),
          .block_y = get("block_y", usual.block_y),
          .tile = get("tile", usual.tile),
          .group_mib = get("group_mib", usual.group_mib),
          .prefetch = get("prefetch", usual.prefetch)};
}

Config config_of(const Tuning& t) {
  const std::string variant{name(t.variant)};
  if (t.variant == Variant::kFft) return {{"variant", variant}, {"tile", t.tile}, {"group_mib", t.group_mib}};
  if (!is_tiled_in_registers(t))
    return {{"variant", variant}, {"block_x", t.block_x}, {"block_y", t.block_y}};
  Config config{{"variant", variant},    {"staging", static_cast<int>(t.staging)},
                {"columns", t.columns},  {"rows", t.rows},
                {"warps_x", t.warps_x},  {"warps_y", t.warps_y},
                {"prefetch", t.prefetch}};
  if (t.variant == Variant::kRegisterTile) config.insert({{"fixed", t.fixed}, {"constant", t.constant}});
  return config;
}

std::string initialiser_of(const Tuning& t) {
  return fmt::format("{{conv::Variant{{{}}}, conv::Staging{{{}}}, {}}}", static_cast<int>(t.variant),
                     static_cast<int>(t.staging),
                     fmt::join(std::array{t.columns, t.rows, t.warps_x, t.warps_y, t.fixed, t.constant,
                                          t.block_x, t.block_y, t.tile, t.group_mib, t.prefetch},
                               ", "));
}

}  // namespace gtune::conv
