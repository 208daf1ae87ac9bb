#include "tuner/frontends/program/knobs.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "common/text.hpp"
#include "profiler/analysis/trial/config_parts.hpp"

namespace gtune::program {
namespace {

constexpr std::int64_t kMostThreads = 1024;

Value value_from(const std::string& text) {
  const std::optional<std::int64_t> number = as_number(text);
  return number ? Value{*number} : Value{text};
}

/// The shapes that divide the launch's threads exactly.
std::vector<Value> block_values(const LaunchShape& launch) {
  Sides threads{};
  std::ranges::transform(launch.grid, launch.block, threads.begin(), std::multiplies{});
  const std::vector<Sides> in_a_row{{128, 1, 1}, {512, 1, 1},  {64, 1, 1},
                                    {256, 1, 1}, {1024, 1, 1}, {32, 1, 1}};
  const std::vector<Sides> in_a_plane{{32, 8, 1},  {128, 1, 1}, {32, 4, 1}, {64, 4, 1},  {8, 16, 1},
                                      {32, 16, 1}, {256, 1, 1}, {8, 8, 1},  {16, 8, 1},  {16, 16, 1},
                                      {128, 4, 1}, {32, 2, 1},  {4, 32, 1}, {1, 128, 1}, {32, 4, 2},
                                      {32, 2, 4},  {8, 8, 4}};
  std::vector<Value> values;
  for (const Sides& block : threads[1] * threads[2] == 1 ? in_a_row : in_a_plane) {
    const auto divides = [](std::int64_t whole, std::int64_t side) { return whole % side == 0; };
    if (block != launch.block && std::ranges::equal(threads, block, divides))
      values.emplace_back(block_text(block));
  }
  return values;
}

std::vector<Value> coarsening_values(const LaunchShape& launch) {
  // Fewer blocks than this leave much of any large GPU idle.
  constexpr std::int64_t kFewestBlocks = 100;
  std::vector<Value> values;
  for (const char* const text : {"x4", "x2", "y4", "x8", "y2", "x16", "y8"}) {
    const auto [axis, factor] = coarsening_of(text);
    if (launch.grid.at(axis) >= factor && launch.blocks() / factor >= kFewestBlocks)
      values.emplace_back(text);
  }
  return values;
}

std::vector<Value> register_values(const TunableKernel& kernel, const LaunchShape& launch) {
  std::vector<Value> values;
  if (kernel.has_register_cap) return values;
  // New bounds would make a launch fail if another input gave it a larger block.
  if (kernel.least_blocks_place || kernel.has_constant_block()) {
    const std::int64_t most = most_resident_blocks(launch.threads());
    for (const std::int64_t blocks : {std::int64_t{1}, most, most / 2, most * 3 / 4}) {
      const Value value = fmt::format("{}{}", kLeastBlocks, blocks);
      if (blocks > 0 && std::ranges::count(values, value) == 0) values.push_back(value);
    }
    return values;
  }
  // At each of these, another warp fits on a multiprocessor.
  for (const int cap : {kRegistersForAnyBlock, 32, 40, 48, 96, 128}) {
    if (cap <= std::max(launch.registers, kRegistersForAnyBlock) && 3 * cap > launch.registers)
      values.emplace_back(fmt::format("{}{}", kRegisterCap, cap));
  }
  return values;
}

class KnobList {
 public:
  explicit KnobList(std::vector<std::string>& notes) : notes_{notes} {}

  void add_constant(std::size_t index, const TunableConstant& constant) {
    const std::int64_t value = as_number(constant.value).value_or(0);
    if (constant.places.empty()) {
      notes_.push_back(
          fmt::format("{0} is set by your build, so it is tried only with --set {0}=V,...", constant.name));
      return;
    }
    // More room than is needed gains nothing, though a small padding may.
    if (!constant.shares_out_work && !constant.why_not_smaller.empty() && value > 2) return;
    std::vector<Value> values;
    if (value == 0 && constant.why_not_larger.empty()) values.emplace_back(1);
    for (const std::int64_t factor : {2, 4}) {
      if (value == 0) break;
      if (constant.why_not_larger.empty() && value * factor <= 16 * kMostThreads)
        values.emplace_back(value * factor);
      if (constant.why_not_smaller.empty() && value % factor == 0) values.emplace_back(value / factor);
    }
    if (!constant.why_not_larger.empty())
      not_raised[constant.why_not_larger] +=
          fmt::format(" --set {}={},{}", constant.name, 2 * value, 4 * value);
    add({constant.name, KnobKind::kConstant, index, value, values});
  }

  void add_kernel(std::size_t index, const TunableKernel& kernel, const SurveyedKernel& run) {
    const LaunchShape& launch = run.launches.at(0).shape;
    const auto add_own = [&](const char* what, KnobKind kind, Value as_written, std::vector<Value> values) {
      add({fmt::format("{}_{}", identifier_of(kernel.name), what), kind, index, std::move(as_written),
           std::move(values)});
    };
    if (kernel.is_free_of_block_shape && !kernel.launches.empty())
      add_own("block", KnobKind::kBlock, "as_written", block_values(launch));
    if (kernel.may_coarsen && !kernel.has_other_launches && !kernel.parameter_ends.empty())
      add_own("coarsen", KnobKind::kCoarsen, "none", coarsening_values(launch));
    std::vector<Value> fixed{kFixedLaunch};
    if (!fixed_parameters(kernel, run).empty()) fixed.emplace_back(kFixedArguments);
    add_own("fixed", KnobKind::kFixed, "none", fixed);
    const auto can_restrict = [](const KernelParameter& parameter) {
      return parameter.restrict_place.has_value();
    };
    if (!run.has_aliases && !kernel.is_given_aliases && !run.fixed_arguments.empty() &&
        std::ranges::any_of(kernel.parameters, can_restrict))
      add_own("restrict", KnobKind::kRestrict, 0, {1});
    if (!kernel.loops.empty()) add_own("unroll", KnobKind::kUnroll, 0, {8, 2, 16, 4, 32, 1});
    add_own("registers", KnobKind::kRegisters, "as_written", register_values(kernel, launch));
  }

  void add(Knob knob) {
    std::erase(knob.values, knob.as_written);
    if (knob.values.empty()) return;
    // A stored configuration has some names of its own.
    if (knob.name == "variant" || kernel_part({{knob.name, 0}}).empty()) knob.name += "_constant";
    const std::string name = knob.name;
    for (int number = 2; std::ranges::count(knobs, knob.name, &Knob::name) > 0; ++number)
      knob.name = fmt::format("{}_{}", name, number);
    knobs.push_back(std::move(knob));
  }

  std::vector<Knob> knobs;
  std::map<std::string, std::string> not_raised;  ///< The flags that would try it, by the reason.

 private:
  std::vector<std::string>& notes_;
};

}  // namespace

std::string block_text(const Sides& block) {
  return fmt::to_string(fmt::join(std::span{block}.first(block[2] > 1 ? 3 : block[1] > 1 ? 2 : 1), "x"));
}

Sides block_of(const Value& value) {
  Sides block{1, 1, 1};
  const std::string text = to_text(value);
  std::ranges::transform(split_at(text, "x"), block.begin(),
                         [](std::string_view side) { return as_number(side).value(); });
  return block;
}

Coarsening coarsening_of(const Value& value) {
  const std::string text = to_text(value);
  return {static_cast<std::size_t>(text.at(0) - 'x'), as_number(text.substr(1)).value()};
}

std::vector<std::size_t> fixed_parameters(const TunableKernel& kernel, const SurveyedKernel& run) {
  std::vector<std::size_t> fixed;
  if (kernel.parameters.size() != run.fixed_arguments.size()) return fixed;
  for (std::size_t i = 0; i < kernel.parameters.size(); ++i) {
    if (kernel.parameters[i].integer_bytes > 0 && run.fixed_arguments[i]) fixed.push_back(i);
  }
  return fixed;
}

bool reaches(const Tunables& tunables, const Knob& knob, const std::string& kernel) {
  if (knob.kind != KnobKind::kConstant) return tunables.kernels.at(knob.subject).name == kernel;
  const std::set<std::string>& reached = tunables.constants.at(knob.subject).kernels;
  return reached.contains(kernel) ||
         (reached.empty() && std::ranges::count(tunables.kernels, kernel, &TunableKernel::name) > 0);
}

std::vector<Knob> knobs_of(const Tunables& tunables, const KernelRuns& run,
                           const std::map<std::string, std::vector<std::string>>& own_values,
                           std::vector<std::string>& notes) {
  KnobList list{notes};
  for (std::size_t i = 0; i < tunables.constants.size(); ++i) {
    const TunableConstant& constant = tunables.constants[i];
    const auto is_reached = [&](const TunableKernel& kernel) {
      return constant.kernels.contains(kernel.name);
    };
    if (const auto own = own_values.find(constant.name); own != own_values.end()) {
      Knob knob{constant.name,
                KnobKind::kConstant,
                i,
                value_from(constant.value.empty() ? "undefined" : constant.value),
                {},
                true};
      std::ranges::transform(own->second, std::back_inserter(knob.values), value_from);
      list.add(std::move(knob));
    } else if (std::ranges::any_of(tunables.kernels, is_reached)) {
      list.add_constant(i, constant);
    }
  }
  for (std::size_t i = 0; i < tunables.kernels.size(); ++i) {
    const TunableKernel& kernel = tunables.kernels[i];
    if (kernel.obstacle.empty()) {
      list.add_kernel(i, kernel, run.at(kernel.name));
    } else {
      notes.push_back(
          fmt::format("The code of {} is not changed, because {}.", kernel.name, kernel.obstacle));
    }
  }
  for (const auto& [reason, flags] : list.not_raised)
    notes.push_back(fmt::format(
        "Larger constants are not tried, because {}. If all your inputs allow them, add{}.", reason, flags));
  return list.knobs;
}

}  // namespace gtune::program
