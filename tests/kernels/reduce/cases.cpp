#include "tests/kernels/reduce/cases.hpp"

#include <cstring>

#include "kernels/reduce/family.hpp"
#include "tests/kernels/harness/registry.hpp"
// The kernels need the harness's definitions of CUDA's keywords, so they come last.
#include "kernels/reduce/cuda/folds.cuh"
#include "kernels/reduce/cuda/pieces.cuh"
#include "kernels/reduce/cuda/tree.cuh"

#define GTUNE_REDUCE_KERNELS(Rule)                                     \
  GTUNE_HOST_KERNEL(gtune::reduce::tree<gtune::reduce::Rule>);         \
  GTUNE_HOST_KERNEL(gtune::reduce::groups<gtune::reduce::Rule, 2, 0>); \
  GTUNE_HOST_KERNEL(gtune::reduce::pieces<gtune::reduce::Rule, 3, 64, 2, 0>)
// The other finishes see only the state, so one rule for each kind of state will do.
#define GTUNE_OTHER_FINISHES(Rule)                                            \
  GTUNE_HOST_KERNEL(gtune::reduce::pieces<gtune::reduce::Rule, 0, 64, 2, 0>); \
  GTUNE_HOST_KERNEL(gtune::reduce::totals<gtune::reduce::Rule, 64>);          \
  GTUNE_HOST_KERNEL(gtune::reduce::pieces<gtune::reduce::Rule, 1, 64, 2, 0>); \
  GTUNE_HOST_KERNEL(gtune::reduce::pieces<gtune::reduce::Rule, 2, 64, 2, 0>)

GTUNE_REDUCE_KERNELS(Sum<unsigned char>);
GTUNE_REDUCE_KERNELS(Sum<unsigned short>);
GTUNE_REDUCE_KERNELS(Sum<float>);
GTUNE_REDUCE_KERNELS(Sum<double>);
GTUNE_REDUCE_KERNELS(Min<unsigned char>);
GTUNE_REDUCE_KERNELS(Min<unsigned short>);
GTUNE_REDUCE_KERNELS(Min<float>);
GTUNE_REDUCE_KERNELS(Min<double>);
GTUNE_REDUCE_KERNELS(Max<unsigned char>);
GTUNE_REDUCE_KERNELS(Max<unsigned short>);
GTUNE_REDUCE_KERNELS(Max<float>);
GTUNE_REDUCE_KERNELS(Max<double>);
GTUNE_OTHER_FINISHES(Sum<unsigned char>);
GTUNE_OTHER_FINISHES(Sum<float>);
GTUNE_OTHER_FINISHES(Sum<double>);
GTUNE_OTHER_FINISHES(Max<float>);
GTUNE_OTHER_FINISHES(Max<double>);
GTUNE_HOST_KERNEL(gtune::reduce::pieces<gtune::reduce::Sum<float>, 3, 256, 8, 1>);
GTUNE_HOST_KERNEL(gtune::reduce::groups<gtune::reduce::Sum<float>, 1, 1>);

namespace gtune::reduce {

std::vector<Config> cases_for(const Workload& workload) {
  const Problem problem = problem_of(workload);
  const auto pieces_with = [](const char* variant, int steps) {
    return Config{{"variant", variant}, {"block", 64}, {"loads", 2}, {"steps", steps}};
  };
  const auto groups_of = [](int lanes) {
    return Config{{"variant", "groups"}, {"block", 64}, {"loads", 2}, {"lanes", lanes}};
  };
  std::vector configs{Config{{"variant", "tree"}, {"block", 64}},
                      pieces_with("collector", 1),
                      pieces_with("collector", 3),
                      groups_of(1),
                      groups_of(4),
                      groups_of(32)};
  const bool is_wide = element_bytes(workload.precision) >= 4;
  if (problem.op == Op::kSum ? workload.precision != ElementType::kF16 : problem.op == Op::kMax && is_wide) {
    for (const char* variant : {"second_kernel", "last_block", "atomics"})
      configs.push_back(pieces_with(variant, 1));
  }
  if (problem.op == Op::kSum && workload.precision == ElementType::kF32) {
    configs.push_back({{"variant", "collector"}, {"block", 256}, {"loads", 8}, {"streaming", 1}});
    configs.push_back({{"variant", "groups"}, {"block", 128}, {"loads", 1}, {"lanes", 16}, {"streaming", 1}});
  }
  std::erase_if(configs,
                [&](const Config& config) { return !fits(problem, parameters().tuning_of(config)); });
  return configs;
}

}  // namespace gtune::reduce
