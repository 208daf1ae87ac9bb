#include "kernels/histogram/space.hpp"

#include <bit>

namespace gtune::histogram {
namespace {

Constraint power_of_two(const std::string& name) {
  return {name + " is a power of two", [name](const Config& config) {
            return std::has_single_bit(static_cast<unsigned>(integer_or(config, name, 1)));
          }};
}

// NOLINTBEGIN(readability-identifier-naming): they are called as functions
constexpr Prefer<tuning_of> prefer;
constexpr Require<tuning_of> require;
// NOLINTEND(readability-identifier-naming)

VariantSpace with_tables(Variant variant, const char* summary, Integers copies) {
  VariantSpace space{
      std::string{name(variant)},
      summary,
      {{"threads", "threads in a block", {256, 512, 1024}, kWarpSize, 1024},
       {"blocks_per_sm", "blocks for each multiprocessor, if there is work for them", {1, 2, 4}, 1, 64},
       {"vector", "pixels in one load", {16}, 4, 16, true},
       {"loads", "loads in flight for each thread, and the fewest that it gets", {1, 2}, 1, 8, true},
       {"one_launch", "1 finishes through counters that stay zero; 0 clears the output first", {0, 1}, 0, 1},
       {"counter_run", "counters that lie side by side", {Tuning{}.counter_run}, 1, kBins}},
      {power_of_two("vector"), power_of_two("counter_run"),
       require("the block is whole warps", [](const Tuning& t) { return t.threads % kWarpSize == 0; }),
       prefer("a multiprocessor gets 512 to 2048 threads", {"threads", "blocks_per_sm"},
              [](const Tuning& t) {
                return t.threads * t.blocks_per_sm >= 512 && t.threads * t.blocks_per_sm <= 2048;
              }),
       prefer("only the largest blocks try clearing first", {"one_launch"},
              [](const Tuning& t) { return t.one_launch != 0 || t.threads == 1024; })}};
  if (copies.empty()) return space;
  space.parameters.push_back({"copies", "tables in a block", std::move(copies), 2, kWarpSize, true});
  space.constraints.push_back(power_of_two("copies"));
  return space;
}

}  // namespace

Space gpu_space() {
  return {{std::string{name(Variant::kGlobalAtomics)},
           "a thread for each pixel adds to the output",
           {{"threads", "threads in a block", {256}, kWarpSize, 1024}},
           {}},
          with_tables(Variant::kBlockTable, "one table for each block, in shared memory", {}),
          with_tables(Variant::kWarpTables, "a block's warps spread over several tables", {4}),
          with_tables(Variant::kLaneTables, "a warp's lanes spread over tables that lie in different banks",
                      {32})};
}

Space cpu_space(const Workload& workload, const DeviceInfo& cpu) {
  return {
      {"cpu",
       "threads that each count in several tables",
       {threads_parameter(workload, cpu.processors), {"tables", "tables for each thread", {1, 4, 8}, 1, 8}},
       {power_of_two("tables")}}};
}

Tuning tuning_of(const Config& config) {
  const auto variant = variant_in<Variant>(config, "histogram");
  const auto get = [&](const char* name, int absent) {
    return static_cast<int>(integer_or(config, name, absent));
  };
  const Tuning absent;
  if (variant == Variant::kGlobalAtomics) return {variant, get("threads", absent.threads)};
  return {variant,
          get("threads", absent.threads),
          get("blocks_per_sm", absent.blocks_per_sm),
          variant == Variant::kBlockTable ? 1 : get("copies", absent.copies),
          get("vector", absent.vector),
          get("loads", absent.loads),
          get("one_launch", absent.one_launch),
          get("counter_run", absent.counter_run)};
}

}  // namespace gtune::histogram
