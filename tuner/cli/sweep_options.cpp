#include "tuner/cli/sweep_options.hpp"

#include <algorithm>
#include <limits>
#include <set>

#include "common/phrases.hpp"
#include "tuner/cli/feasibility.hpp"
#include "tuner/cli/quantities.hpp"
#include "tuner/cli/shard_flag.hpp"
#include "tuner/frontends/user_family.hpp"
#include "tuner/images/image.hpp"
#include "tuner/sweep/transfer_search.hpp"

namespace gtune {
namespace {

constexpr std::int64_t kLargest = std::numeric_limits<std::int64_t>::max();

template <class Parse>
auto parse_each(const Flags::List& lists, const Parse& parse) {
  std::vector<decltype(parse(std::string{}))> values;
  for (const std::string& item : split_lists(lists)) {
    if (auto value = parse(item); std::ranges::count(values, value) == 0) values.push_back(std::move(value));
  }
  return values;
}

/// The names that `--set` takes besides the settings. Where variants share a name, the widest range holds.
struct Vocabulary {
  std::set<std::string> variants;
  std::map<std::string, Parameter> parameters;

  explicit Vocabulary(const Family& family) {
    const Workload any =
        combine(family,
                {{family.description().sizes.front()}, {}, {family.description().precisions.front()}, {1}})
            .front();
    for (const DeviceInfo& device : {nominal_gpu(90), DeviceInfo{.processors = 1}}) {
      for (const VariantSpace& variant : family.space(any, device)) {
        variants.insert(variant.name);
        add(variant.parameters);
      }
    }
    add(transfer_parameters());
  }

  void add(const std::vector<Parameter>& more) {
    for (const Parameter& parameter : more) {
      Parameter& known = parameters.try_emplace(parameter.name, parameter).first->second;
      known.min = std::min(known.min, parameter.min);
      known.max = std::max(known.max, parameter.max);
    }
  }
};

WorkloadAxes axes_of(const Family& family, const Flags& flags, UserInput& input) {
  WorkloadAxes axes;
  const bool is_spec = as_user_family(family) != nullptr;
  axes.sizes = parse_each(flags.sizes, [&](const std::string& text) {
    return parse_size(text, family.description().axes, is_spec ? 1 : 2);
  });
  if (is_spec && flags.input)
    throw InputError{"a spec names its own data, in a buffer's 'file', so --input does not apply"};
  axes.precisions = parse_each(flags.precisions,
                               [](const std::string& text) { return parse_precision("--precision", text); });
  for (const ElementType precision : axes.precisions) {
    if (is_spec && std::ranges::count(family.description().precisions, precision) == 0)
      throw InputError{fmt::format("--precision chooses among the spec's 'precisions'; add \"{}\" there",
                                   name(precision))};
  }
  axes.batches = parse_each(flags.batches, [](const std::string& text) {
    return parse_integer("--batch", text, 1, kMaxBatchElements);
  });
  if (flags.input) {
    Image image = read_image(*flags.input, axes_named(flags.axes));
    const std::vector<Size> own{{image.width, image.height}};
    if (!axes.sizes.empty() && axes.sizes != own) {
      throw InputError{
          fmt::format("--size differs from {}, which is {}x{}", *flags.input, image.width, image.height)};
    }
    axes.sizes = own;
    if (axes.precisions.empty()) axes.precisions = {image.precision};
    input = {image.precision, std::move(image.pixels)};
  }
  if (axes.sizes.empty()) axes.sizes = family.description().sizes;
  if (axes.precisions.empty()) axes.precisions = family.description().precisions;
  if (axes.batches.empty()) axes.batches = family.description().batches;
  return axes;
}

Budget budget_of(const std::string& text) {
  if (as_integer(text)) return {parse_integer("--budget", text, 1, kMaxSpacePoints), {}};
  return {{}, parse_time_us("--budget", text, 0) / 1e6};
}

void require_settings_apply(const Family& family, const WorkloadAxes& axes) {
  for (const Setting& setting : family.description().settings) {
    if (!setting.only_for || !axes.settings.contains(setting.name)) continue;
    if (std::ranges::count(axes.precisions, *setting.only_for) == 0) {
      throw InputError{fmt::format("{} applies to {} only, which --precision leaves out", setting.name,
                                   name(*setting.only_for))};
    }
  }
}

}  // namespace

Assignments assignments_of(const Family& family, const std::vector<std::string>& sets) {
  const Vocabulary vocabulary{family};
  const std::vector<Setting> settings = family.description().settings;
  Assignments assignments;
  std::set<std::string> seen;
  for (const std::string& assignment : sets) {
    const std::size_t equals = assignment.find('=');
    if (equals == std::string::npos)
      throw InputError{"--set cannot be '" + assignment + "'; it is NAME=VALUE[,VALUE...]"};
    const std::string name = assignment.substr(0, equals);
    const Flags::List values{assignment.substr(equals + 1)};
    if (!seen.insert(name).second)
      throw InputError{"--set names " + name + " twice; list its values once, with commas"};

    if (const auto setting = std::ranges::find(settings, name, &Setting::name); setting != settings.end()) {
      assignments.settings[name] = parse_each(values, [&](const std::string& text) {
        if (setting->read) return Value{setting->read(text)};
        const auto number = as_integer(text);
        return number ? Value{*number} : Value{text};
      });
    } else if (name == "variant") {
      assignments.overrides.variants = parse_each(values, [&](const std::string& text) {
        if (vocabulary.variants.contains(text)) return text;
        throw not_a_choice(name, text, vocabulary.variants);
      });
    } else if (const auto known = vocabulary.parameters.find(name); known != vocabulary.parameters.end()) {
      if (const std::vector<std::string>& words = known->second.words; !words.empty()) {
        assignments.overrides.words[name] = parse_each(values, [&](const std::string& text) {
          if (std::ranges::count(words, text) > 0) return text;
          throw not_a_choice(name, text, words);
        });
        continue;
      }
      assignments.overrides.parameters[name] = parse_each(values, [&](const std::string& text) {
        return parse_integer(name, text, known->second.min, known->second.max);
      });
    } else {
      throw InputError{fmt::format("{0} has no setting or parameter '{1}'; `gtune list {0}` shows them",
                                   family.name(), name)};
    }
  }
  return assignments;
}

std::vector<Workload> workloads_of(const Family& family, const WorkloadAxes& axes) {
  std::vector<Workload> workloads = combine(family, axes);
  for (const Setting& setting : family.description().settings) {
    if (!setting.default_for || axes.settings.contains(setting.name)) continue;
    for (Workload& workload : workloads)
      workload.settings[setting.name] = setting.default_for(workload.settings);
  }
  return workloads;
}

SweepOptions sweep_options(const Family& family, const Flags& flags) {
  SweepOptions options{.command = flags.line, .fresh = flags.fresh, .counters = !flags.no_counters};
  Assignments assignments = assignments_of(family, flags.sets);
  WorkloadAxes axes = axes_of(family, flags, options.input);
  axes.settings = std::move(assignments.settings);
  require_settings_apply(family, axes);
  for (const Setting& setting : family.description().settings) {
    // These choose the test data, which the user's own replaces.
    if (!setting.swept.empty() && !flags.input) axes.settings.try_emplace(setting.name, setting.swept);
  }
  options.workloads = workloads_of(family, axes);
  options.overrides = std::move(assignments.overrides);

  if (const UserFamily* own = as_user_family(family)) {
    options.modes = own->user_file().modes;
    options.strategy = own->user_file().strategy;
    options.budget = own->user_file().budget;
  }
  if (flags.objective) options.objective = parse_name<Objective>("--objective", *flags.objective);
  if (options.objective == Objective::kKernel) options.modes = {MemoryMode::kDevice};
  if (!flags.memory.empty()) {
    options.modes = parse_each(
        flags.memory, [](const std::string& text) { return parse_name<MemoryMode>("--memory", text); });
  }
  if (flags.max_error) options.bounds.error = parse_fraction("--max-error", *flags.max_error);
  if (flags.max_latency) options.bounds.latency_us = parse_time_us("--max-latency", *flags.max_latency, 1);
  if (flags.max_memory) options.bounds.memory_bytes = parse_bytes("--max-memory", *flags.max_memory);
  if (flags.strategy) options.strategy = parse_name<Strategy>("--strategy", *flags.strategy);
  if (flags.budget) options.budget = budget_of(*flags.budget);
  if (flags.seed)
    options.seed = static_cast<std::uint64_t>(parse_integer("--seed", *flags.seed, 0, kLargest));
  if (flags.cache) options.cache = parse_name<Cache>("--cache", *flags.cache);
  if (flags.shard) options.shard = parse_shard(*flags.shard);
  options.finishes_shards = flags.shard == kFinishShards;
  // The shards have measured afresh.
  if (options.finishes_shards) options.fresh = false;
  if (flags.timeout) options.timeout_s = parse_time_us("--timeout", *flags.timeout, 1e6) / 1e6;
  if (flags.compile_timeout)
    options.compile_timeout_s = parse_time_us("--compile-timeout", *flags.compile_timeout, 1e6) / 1e6;
  options.stored = {.gpu = flags.gpu.value_or("0"),
                    .input = flags.input,
                    .input_axes = flags.axes,
                    .seed = options.seed,
                    .cache = options.cache,
                    .max_error = flags.max_error,
                    .max_latency = flags.max_latency,
                    .max_memory = flags.max_memory,
                    .finishing_command = finishing_command(options.command)};
  return options;
}

}  // namespace gtune
