// Each case is listed beside the kernels that it launches. A case fails with the name of any missing kernel.
#include "tests/kernels/enhance/cases.hpp"

#include "kernels/enhance/family.hpp"
#include "tests/kernels/harness/registry.hpp"

#include "kernels/conv/cuda/plain.cuh"
#include "kernels/enhance/cuda/fused_conv.cuh"
#include "kernels/enhance/cuda/fused_smooth.cuh"
#include "kernels/enhance/cuda/mapping.cuh"
#include "kernels/histogram/cuda/kernels.cuh"
#include "kernels/smooth/cuda/plain.cuh"

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are template arguments.
#define WITH_AND_WITHOUT_SINKS(family, name, ...)                                 \
  GTUNE_HOST_KERNEL(gtune::family::name<__VA_ARGS__>);                            \
  GTUNE_HOST_KERNEL(gtune::enhance::name<gtune::enhance::Counting, __VA_ARGS__>); \
  GTUNE_HOST_KERNEL(gtune::enhance::name<gtune::enhance::Mapping, __VA_ARGS__>)
// NOLINTEND(bugprone-macro-parentheses)

GTUNE_HOST_KERNEL(gtune::histogram::global_atomics<unsigned char>);
GTUNE_HOST_KERNEL(gtune::histogram::shared_tables<1, 0, 16, 1>);
GTUNE_HOST_KERNEL(gtune::histogram::shared_tables<4, 1, 16, 1>);
GTUNE_HOST_KERNEL(gtune::enhance::tabulate<gtune::enhance::Equalize>);
GTUNE_HOST_KERNEL(gtune::enhance::tabulate<gtune::enhance::Stretch>);
GTUNE_HOST_KERNEL(gtune::enhance::plain_map<unsigned char>);
GTUNE_HOST_KERNEL(gtune::enhance::copy_frames<2>);
GTUNE_HOST_KERNEL(gtune::enhance::map_by_table<2>);
GTUNE_HOST_KERNEL(gtune::enhance::map_by_counts<gtune::enhance::Equalize, 2>);
GTUNE_HOST_KERNEL(gtune::enhance::map_by_counts<gtune::enhance::Stretch, 2>);

namespace gtune::enhance {
namespace {

Config with(const char* variant, Config config) {
  config.insert({{"variant", variant}, {"threads", 64}, {"blocks_per_sm", 3}});
  return config;
}

Config plain() { return {{"variant", "round_trips"}, {"plain", 1}}; }

}  // namespace

GTUNE_HOST_KERNEL(gtune::smooth::plain<gtune::smooth::U8, 1>);
WITH_AND_WITHOUT_SINKS(smooth, register_tile, gtune::smooth::U8, 8, 3, 4, 0);
WITH_AND_WITHOUT_SINKS(smooth, register_tile, gtune::smooth::U8, 8, 3, 8, 1);
WITH_AND_WITHOUT_SINKS(smooth, register_tile, gtune::smooth::U8, 8, 11, 1, 1);

std::vector<Case> smooth_cases() {
  const Config tile{{"columns", 8}, {"rows", 3}, {"vector", 4}, {"block_y", 5}, {"depth", 3}};
  Config other = tile;
  other["vector"] = 8;
  other["regroup"] = 1;
  other["copies"] = 4;
  return {{"plain", {}, plain()},
          {"round_trips", {}, with("round_trips", tile)},
          {"resident", {}, with("resident", other)},
          {"fused", {}, with("fused", tile)},
          {"fused_gathering", {}, family().for_mapped_memory(with("fused", other))}};
}

GTUNE_HOST_KERNEL(gtune::conv::plain<unsigned char, 0>);
GTUNE_HOST_KERNEL(gtune::conv::register_row<unsigned char, float, 4, 0, 0>);
GTUNE_HOST_KERNEL(gtune::conv::register_row<float, unsigned char, 4, 1, 0>);
WITH_AND_WITHOUT_SINKS(conv, register_patch, unsigned char, 3, 3, 4, 2, 4, 0);
WITH_AND_WITHOUT_SINKS(conv, register_patch, unsigned char, 3, 3, 4, 2, 1, 0);
WITH_AND_WITHOUT_SINKS(conv, register_row, unsigned char, unsigned char, 8, 0, 0);
WITH_AND_WITHOUT_SINKS(conv, separable_tile, unsigned char, 4);

std::vector<Case> conv_cases() {
  const Values mean{{"border", "replicate"}};
  const Values dense{{"filter", "6x3"}, {"border", "zero"}};
  const Values gaussian{{"filter", "gaussian:1.5"}, {"border", "symmetric"}};
  const auto tile = [](int factored, int staging, int columns, int rows) {
    return Config{{"factored", factored}, {"staging", staging}, {"columns", columns},
                  {"rows", rows},         {"warps_x", 2},       {"warps_y", 1}};
  };
  return {{"plain_dense", dense, plain()},
          {"plain_gaussian", gaussian, plain()},
          {"resident_patch", mean, with("resident", tile(0, 0, 4, 2))},
          {"fused_patch", mean, with("fused", tile(0, 0, 4, 2))},
          {"fused_rows", dense, family().for_mapped_memory(with("fused", tile(0, 1, 8, 1)))},
          {"fused_separable", gaussian, with("fused", tile(1, 1, 4, 4))}};
}

}  // namespace gtune::enhance
