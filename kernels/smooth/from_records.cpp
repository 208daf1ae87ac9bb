#include "kernels/smooth/from_records.hpp"

#include "kernels/space.hpp"

namespace gtune::smooth {
namespace {

Arithmetic arithmetic_of(const Workload& workload) {
  switch (workload.precision) {
    case ElementType::kF16:
      return Arithmetic::kF16;
    case ElementType::kF32:
      return Arithmetic::kF32;
    case ElementType::kF64:
      return Arithmetic::kF64;
    default:
      break;
  }
  const auto chosen = workload.settings.find("arithmetic");
  const bool matlab = chosen != workload.settings.end() && chosen->second == Value{"matlab"};
  return matlab ? Arithmetic::kMatlabU8 : Arithmetic::kU8;
}

int default_depth(Variant variant) {
  if (variant == Variant::kWholeShared) return kMaxSide;
  return variant == Variant::kWholeRegisters ? kMaxDepth : 1;
}

}  // namespace

Problem problem_of(const Workload& workload) {
  return {arithmetic_of(workload), static_cast<int>(workload.size.width()),
          static_cast<int>(workload.size.height()),
          static_cast<int>(integer_or(workload.settings, "rounds", 0))};
}

Tuning tuning_of(const Config& config) {
  const auto variant = variant_in<Variant>(config, "smooth");
  const auto get = [&](const char* name, int absent) {
    return static_cast<int>(integer_or(config, name, absent));
  };
  return {.variant = variant,
          .block_x = get("block_x", kWarpSize),
          .block_y = get("block_y", 1),
          .columns = get("columns", 1),
          .rows = get("rows", 1),
          .vector = get("vector", 1),
          .depth = get("depth", default_depth(variant)),
          .regroup = get("regroup", 0),
          .ahead = get("ahead", 1),
          .strips_per_sm = get("strips_per_sm", 1),
          .prefetch = get("prefetch", 0)};
}

}  // namespace gtune::smooth
