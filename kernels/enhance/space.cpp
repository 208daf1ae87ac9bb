// The filter's parameters and constraints are those of smooth's or conv's register tiles.
#include "kernels/enhance/family.hpp"

#include <algorithm>
#include <bit>

#include "kernels/conv/family.hpp"
#include "kernels/runtime/dry_backend.hpp"
#include "kernels/smooth/family.hpp"

namespace gtune::enhance {

const ParameterTable<Tuning>& parameters() {
  static const ParameterTable<Tuning> kTable{
      "enhance",
      {{&Tuning::plain, {"plain", "1 takes the baseline kernel for every step", {0}, 0, 1, kCompiledIn}},
       {&Tuning::threads,
        {"threads", "threads in a block that counts or maps", {256, 1024}, kWarpSize, 1024}},
       {&Tuning::blocks_per_sm,
        {"blocks_per_sm", "such blocks for each multiprocessor, at most", {1, 4}, 1, 64}},
       {&Tuning::copies, {"copies", "tables in a block that counts", {1}, 1, kWarpSize, kCompiledIn}},
       {&Tuning::gather,
        {"gather", "1 first copies the input to the GPU; mapped memory tries both", {0}, 0, 1}}}};
  return kTable;
}

namespace {

constexpr const char* kRegisterTile = "register_tile";

VariantSpace variant_named(const Space& space, const std::string& name) {
  return *std::ranges::find(space, name, &VariantSpace::name);
}

/// The configuration as smooth or conv reads it.
Config for_filter(Config config) {
  config["variant"] = integer_or(config, "factored", 0) != 0 ? "separable" : kRegisterTile;
  return config;
}

bool is_plain(const Config& config) { return parameters().tuning_of(config).plain != 0; }

/// Adds the parameters that this filter does not use. They are listed without values.
void add_others(std::vector<Parameter>& listed, const std::vector<Parameter>& others,
                const std::string& whose) {
  for (Parameter other : others) {
    if (std::ranges::count(listed, other.name, &Parameter::name) > 0) continue;
    other.values.clear();
    other.summary = whose + ": " + other.summary;
    listed.push_back(std::move(other));
  }
}

/// A workload that the spaces of both smooth and conv can read. conv treats the mean as a dense 3x3 filter.
Workload filter_workload(Workload workload, const Problem& problem) {
  if (!problem.chain.filter) workload.settings["filter"] = "3x3";
  return workload;
}

VariantSpace filter_space(const Workload& workload, const Problem& problem, const DeviceInfo& gpu) {
  const Workload lent = filter_workload(workload, problem);
  const auto convolution = convolution_of(problem);
  const int factored = convolution && conv::is_separable(*convolution) ? 1 : 0;

  const VariantSpace by_smooth = variant_named(smooth::gpu_space(lent, gpu), kRegisterTile);
  const Space conv_space = conv::gpu_space(lent, gpu);
  VariantSpace by_conv = variant_named(conv_space, factored != 0 ? "separable" : kRegisterTile);
  by_conv.parameters.push_back({"factored", "1 if the filter has factors", {factored}, 0, 1, true});

  VariantSpace space = convolution ? by_conv : by_smooth;
  add_others(space.parameters, by_smooth.parameters, "for smooth's filter");
  add_others(space.parameters, by_conv.parameters, "for other filters");
  add_others(space.parameters, variant_named(conv_space, kRegisterTile).parameters,
             "for filters without factors");
  // Here a pass without rounds copies, and can still be fused.
  std::erase_if(space.constraints,
                [](const Constraint& each) { return each.name == "there is a round to do"; });
  for (Constraint& constraint : space.constraints)
    constraint.holds = [holds = constraint.holds](const Config& config) { return holds(for_filter(config)); };
  const auto is_of_this_filter = [wanted = convolution ? factored : -1](const Config& config) {
    return integer_or(config, "factored", -1) == wanted;
  };
  space.constraints.insert(space.constraints.begin(),
                           {"`factored` is as the filter has it", is_of_this_filter});
  return space;
}

/// Extends the filter's space by the parameters and constraints that all variants share.
void add_other_steps(VariantSpace& space, const Workload& workload, const Problem& problem,
                     const runtime::Gpu& gpu) {
  space.parameters.push_back(parameters().get(&Tuning::threads));
  space.parameters.push_back(parameters().get(&Tuning::blocks_per_sm));

  Workload few_rounds = workload;
  few_rounds.settings["rounds"] = std::min(problem.chain.rounds, 2 * smooth::kMaxDepth);
  const auto shared_bytes = [few_rounds, gpu](const Config& config) {
    return runtime::needs_of(family().job(few_rounds, config), gpu).shared_bytes;
  };
  space.constraints.insert(
      space.constraints.end(),
      {parameters().require("the block is whole warps",
                            [](const Tuning& t) { return t.threads % kWarpSize == 0; }),
       parameters().require(
           "copies is a power of two",
           [](const Tuning& t) { return std::has_single_bit(static_cast<unsigned>(t.copies)); }),
       parameters().prefer("a multiprocessor gets 1024 threads", {&Tuning::threads, &Tuning::blocks_per_sm},
                           [](const Tuning& t) { return t.threads * t.blocks_per_sm == 1024; }),
       {"a round that is fused takes one launch",
        [problem](const Config& config) { return fits(problem, tuning_of(config)); }},
       {"the steps' shared memory fits the GPU",
        [=](const Config& config) { return shared_bytes(config) <= gpu.shared_bytes_per_block; }}});
}

VariantSpace variant_of(VariantSpace space, Variant variant, const char* summary, Parameter own) {
  space.name = name(variant);
  space.summary = summary;
  space.parameters.push_back(std::move(own));
  return space;
}

/// Adds `plain`, which selects the baseline kernels. They ignore the other parameters.
VariantSpace with_baseline_kernels(VariantSpace space) {
  for (Constraint& constraint : space.constraints)
    constraint.holds = [holds = constraint.holds](const Config& config) {
      return is_plain(config) || holds(config);
    };
  Constraint once{"plain kernels are tried once", [others = space.parameters](const Config& config) {
                    return !is_plain(config) || std::ranges::all_of(others, [&](const Parameter& parameter) {
                      return parameter.values.empty() ||
                             value_of(config, parameter.name) == parameter.values.front();
                    });
                  }};
  for (const Parameter& parameter : space.parameters) once.waived_by.push_back(parameter.name);
  space.constraints.push_back(std::move(once));
  space.parameters.push_back(parameters().get(&Tuning::plain));
  return space;
}

}  // namespace

Space gpu_space(const Workload& workload, const DeviceInfo& gpu) {
  const Problem problem = problem_of(workload);
  VariantSpace steps = filter_space(workload, problem, gpu);
  add_other_steps(steps, workload, problem, gpu_of(gpu));
  const Parameter copies = parameters().get(&Tuning::copies);
  const Parameter gather = parameters().get(&Tuning::gather);
  return {with_baseline_kernels(
              variant_of(steps, Variant::kRoundTrips, "each step makes its own trip to the host", copies)),
          variant_of(steps, Variant::kResident, "the steps are separate launches on the GPU", copies),
          variant_of(steps, Variant::kFused,
                     "the last filter pass counts or maps, and the mapping makes its own table", gather)};
}

Space cpu_space(const Workload& workload, const DeviceInfo& cpu) {
  const Problem problem = problem_of(workload);
  Space space = smooth::cpu_space(filter_workload(workload, problem), cpu);
  space.front().summary = "each step threaded and vectorised, on frames that stay in cache";
  if (!convolution_of(problem)) return space;
  for (Parameter& parameter : space.front().parameters) {
    if (parameter.name != "threads") parameter.values.clear();
  }
  return space;
}

Tuning tuning_of(const Config& config) {
  Tuning tuning = parameters().tuning_of(config);
  if (tuning.plain != 0) return {tuning.variant, tuning.plain};
  if (config.contains("factored")) {
    tuning.convolving = conv::parameters().tuning_of(for_filter(config));
  } else {
    tuning.smoothing = smooth::parameters().tuning_of(for_filter(config));
  }
  return tuning;
}

}  // namespace gtune::enhance
