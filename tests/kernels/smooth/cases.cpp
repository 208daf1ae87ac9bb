// Each case is listed beside the kernels that it launches. A case fails with the name of any missing kernel.
#include "tests/kernels/smooth/cases.hpp"

#include "tests/kernels/harness/registry.hpp"

#include "kernels/smooth/cuda/plain.cuh"
#include "kernels/smooth/cuda/register_strip.cuh"
#include "kernels/smooth/cuda/register_tile.cuh"
#include "kernels/smooth/cuda/shared_tiles.cuh"
#include "kernels/smooth/cuda/whole_registers.cuh"

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are template arguments.
#define KERNEL(name, A, ...) \
  GTUNE_HOST_KERNEL(gtune::smooth::name<gtune::smooth::A __VA_OPT__(, ) __VA_ARGS__>)

// Each vectorised kernel comes with the one that it falls back on for unaligned rows.
#define BASIC_KERNELS(A, columns, vector)              \
  KERNEL(plain, A, 1);                                 \
  KERNEL(shared_tile, A);                              \
  KERNEL(shared_fused, A);                             \
  KERNEL(register_tile, A, columns, 3, vector, 0);     \
  KERNEL(register_tile, A, columns, 3, 1, 1);          \
  KERNEL(register_strip, A, columns, 1, vector, 0, 2); \
  KERNEL(register_strip, A, columns, 2, vector, 0, 2); \
  KERNEL(register_strip, A, columns, 1, 1, 1, 2);      \
  KERNEL(register_strip, A, columns, 2, 1, 1, 2);      \
  KERNEL(whole_registers, A, columns, 4, vector);      \
  KERNEL(whole_registers, A, columns, 4, 1)

#define FURTHER_KERNELS(A, columns, vector)             \
  KERNEL(plain, A, 3);                                  \
  KERNEL(register_tile, A, columns, 2, vector, 1);      \
  KERNEL(register_tile, A, columns, 2, 1, 1);           \
  KERNEL(register_tile, A, columns, 2, 1, 0);           \
  KERNEL(register_strip, A, columns, 10, vector, 1, 3); \
  KERNEL(register_strip, A, columns, 10, 1, 1, 3)
// NOLINTEND(bugprone-macro-parentheses)

namespace gtune::smooth {
namespace {

struct Patch {
  int columns;
  int vector;
};

void add_basic(std::vector<Case>& all, const std::string& prefix, Arithmetic arithmetic, Patch patch) {
  const auto add = [&](const char* variant, Config config) {
    config["variant"] = variant;
    all.push_back({prefix + '_' + variant, arithmetic, std::move(config)});
  };
  const auto [columns, vector] = patch;
  add("plain", {{"block_x", 16}, {"block_y", 16}, {"rows", 1}});
  add("shared_tile", {{"block_x", 16}, {"block_y", 4}, {"rows", 3}});
  add("shared_fused", {{"block_x", 40}, {"block_y", 3}, {"rows", 7}, {"depth", 5}});
  add("register_tile", {{"columns", columns}, {"vector", vector}, {"rows", 3}, {"block_y", 5}, {"depth", 4}});
  add("register_strip", {{"columns", columns},
                         {"vector", vector},
                         {"depth", 2},
                         {"ahead", 2},
                         {"block_y", 2},
                         {"strips_per_sm", 3}});
  add("whole_shared", {{"block_x", 16}, {"block_y", 3}});
  add("whole_registers", {{"columns", columns}, {"vector", vector}, {"rows", 4}});
}

void add_further(std::vector<Case>& all, const std::string& prefix, Arithmetic arithmetic, Patch patch) {
  const auto add = [&](const char* variant, const char* suffix, Config config) -> Case& {
    config["variant"] = variant;
    return all.emplace_back(Case{prefix + '_' + variant + '_' + suffix, arithmetic, std::move(config)});
  };
  const auto [columns, vector] = patch;
  add("plain", "tall", {{"block_x", 7}, {"block_y", 2}, {"rows", 3}});
  add("register_tile", "regrouped",
      {{"columns", columns}, {"vector", vector}, {"regroup", 1}, {"rows", 2}, {"block_y", 6}, {"depth", 3}});
  add("register_tile", "deepest_scalar",
      {{"columns", columns}, {"rows", 2}, {"block_y", 24}, {"depth", kMaxDepth}})
      .rounds = {kMaxDepth};
  add("register_strip", "deep_regrouped",
      {{"columns", columns},
       {"vector", vector},
       {"regroup", 1},
       {"depth", 10},
       {"ahead", 3},
       {"block_y", 3},
       {"strips_per_sm", 4},
       {"prefetch", 2}})
      .rounds = {10, 20};
}

BASIC_KERNELS(U8, 8, 4);
BASIC_KERNELS(MatlabU8, 8, 8);
BASIC_KERNELS(F16, 8, 2);
BASIC_KERNELS(F32, 4, 4);
BASIC_KERNELS(F64, 4, 2);
FURTHER_KERNELS(U8, 16, 16);
FURTHER_KERNELS(F16, 16, 8);
FURTHER_KERNELS(F32, 8, 2);
FURTHER_KERNELS(F64, 8, 2);

std::vector<Case> make_cases() {
  std::vector<Case> all;
  add_basic(all, "u8", Arithmetic::kU8, {8, 4});
  add_basic(all, "matlab", Arithmetic::kMatlabU8, {8, 8});
  add_basic(all, "f16", Arithmetic::kF16, {8, 2});
  add_basic(all, "f32", Arithmetic::kF32, {4, 4});
  add_basic(all, "f64", Arithmetic::kF64, {4, 2});
  add_further(all, "u8", Arithmetic::kU8, {16, 16});
  add_further(all, "f16", Arithmetic::kF16, {16, 8});
  add_further(all, "f32", Arithmetic::kF32, {8, 2});
  add_further(all, "f64", Arithmetic::kF64, {8, 2});
  return all;
}

}  // namespace

const std::vector<Case>& cases() {
  static const std::vector<Case> all = make_cases();
  return all;
}

}  // namespace gtune::smooth
