#include <fmt/format.h>

#include "db/records/json_support.hpp"
#include "db/records/reasons.hpp"
#include "kernels/runtime/dry_backend.hpp"
#include "tuner/cli/commands.hpp"
#include "tuner/cli/feasibility.hpp"
#include "tuner/cli/json_output.hpp"
#include "tuner/cli/progress_bar.hpp"
#include "tuner/cli/quantities.hpp"
#include "tuner/cli/spec_setup.hpp"
#include "tuner/cli/sweep_options.hpp"
#include "tuner/cli/table.hpp"
#include "tuner/compile/kernel_builder.hpp"

namespace gtune {
namespace {

using Kernels = std::map<std::string, runtime::Kernel>;

/// Of a spec's configurations, unless there is a budget.
constexpr std::int64_t kMostCompiled = 1000;

DeviceInfo device_to_count_for(const Invocation& invocation) {
  const Flags& flags = invocation.flags;
  if (flags.gpu == "all") throw InputError{"--dry-run counts for one GPU; name it by --gpu N or --arch"};
  if (invocation.spec && flags.cpu) return open_gpu_for_spec(invocation).info;
  if (!flags.arch) {
    // Counting needs no GPU, so only --cpu asks for the CPU's space.
    const OpenDevice open = invocation.open_device();
    return open.why_not_gpu.empty() ? open.info : nominal_gpu(90);
  }
  const auto number = flags.arch->starts_with("sm_") ? as_integer(flags.arch->substr(3)) : std::nullopt;
  if (!number || *number < 10 || *number > 999)
    throw InputError{"--arch cannot be '" + *flags.arch + "'; it is like sm_90"};
  if (flags.cpu) throw InputError{"--arch is for a GPU, and excludes --cpu"};
  return nominal_gpu(static_cast<int>(*number));
}

/// Where the number of valid configurations lies, if it is an estimate.
struct Interval {
  std::int64_t low = 0;
  std::int64_t high = 0;
};

/// Gives each workload's valid configurations, or as many of a spec's as are wanted.
std::vector<std::vector<Config>> count(const Family& family, const SweepOptions& options,
                                       const Listing& listing, DryRun& dry_run, Interval& valid) {
  std::vector<std::vector<Config>> configs;
  for (const Workload& workload : options.workloads) {
    Enumeration space = family.configurations(workload, dry_run.device, options.overrides, listing);
    ++dry_run.workloads;
    if (__builtin_add_overflow(dry_run.total, space.total, &dry_run.total))
      throw InputError{"these workloads have too many configurations to count"};
    dry_run.valid += space.count;
    valid.low += space.is_estimate ? space.count_low : space.count;
    valid.high += space.is_estimate ? space.count_high : space.count;
    dry_run.is_estimate |= space.is_estimate;
    for (const auto& [constraint, points] : space.rejected) dry_run.rejected[constraint] += points;
    for (const Config& config : space.valid) ++dry_run.valid_by_variant[to_text(config.at("variant"))];
    configs.push_back(std::move(space.valid));
  }
  if (as_user_family(family) != nullptr) dry_run.valid_by_variant = {{family.name(), dry_run.valid}};
  return configs;
}

Kernels kernels_of(const Family& family, const SweepOptions& options,
                   const std::vector<std::vector<Config>>& configs, const DeviceInfo& device) {
  Kernels kernels;
  for (std::size_t i = 0; i < configs.size() && device.kind == DeviceKind::kGpu; ++i) {
    for (const Config& config : configs[i]) {
      for (const runtime::Kernel& kernel :
           needs_of(family.job(options.workloads[i], config), gpu_of(device)).kernels)
        kernels.emplace(kernel.expression, kernel);
    }
  }
  return kernels;
}

struct Module {
  std::string key;
  std::string name;
  std::string macros;  ///< As they follow a kernel's name in the list.
};

std::vector<Module> modules_of(const spec::SpecFamily& family, const SweepOptions& options,
                               const std::vector<std::vector<Config>>& configs, KernelBuilder& builder) {
  std::vector<Module> modules;
  std::set<std::string> seen;
  for (std::size_t i = 0; i < configs.size(); ++i) {
    const Workload& workload = options.workloads[i];
    for (const Config& config : configs[i]) {
      if (!family.job(workload, config).refusal.empty()) continue;
      const auto source = [&] { return family.source(workload, config); };
      Module module{builder.key(source), source().kernels.front()};
      for (const spec::Variable& parameter : family.spec().parameters) {
        if (family.program_source().is_compiled_in(parameter))
          module.macros += " " + parameter.name + "=" + to_text(config.at(parameter.name));
      }
      if (seen.insert(module.key).second) modules.push_back(std::move(module));
    }
  }
  return modules;
}

void compile(const std::vector<Module>& modules, KernelBuilder& builder, DryRun& dry_run) {
  ProgressBar progress;
  progress.begin("compiling", 1, static_cast<double>(modules.size()));
  for (const Module& module : modules) builder.request({module.key});
  for (const Module& module : modules) {
    const Build build = builder.build({module.key});
    if (build.log.find(reason::kUnknownArchitecture) != std::string::npos) throw InputError{build.log};
    for (KernelReport report :
         build.reports.empty() ? std::vector{KernelReport{module.name}} : build.reports) {
      report.name += module.macros;
      dry_run.kernels.push_back({report, build.status, build.log});
    }
    progress.advance(1);
  }
  dry_run.compiles = std::ssize(modules);
}

std::string json_of(const DryRun& dry_run, const Interval& valid) {
  Json json = Json::parse(dry_run_json(dry_run));
  json["space"].update({{"valid_low", valid.low}, {"valid_high", valid.high}});
  return gtune::text_of(json);
}

std::string text_of(const DryRun& dry_run, const Interval& valid) {
  const auto figure = [](const std::optional<int>& value) { return value ? std::to_string(*value) : "-"; };
  Table kernels{"rrl"};
  kernels.add({"registers", "spill bytes", "kernel"});
  for (const CompiledKernel& kernel : dry_run.kernels) {
    const std::string failure =
        kernel.status == Status::kOk
            ? ""
            : fmt::format("  {}: {}", name(kernel.status), kernel.log.substr(0, kernel.log.find('\n')));
    kernels.add(
        {figure(kernel.report.registers), figure(kernel.report.spill_bytes), kernel.report.name + failure});
  }
  Table variants{"lr"};
  for (const auto& [variant, points] : dry_run.valid_by_variant)
    variants.add({"  " + variant, std::to_string(points)});
  if (dry_run.valid == 0)
    variants.add({why_empty({.rejected = dry_run.rejected, .is_estimate = dry_run.is_estimate})});
  return fmt::format("{}{} workloads on {}: {} kernel configurations, {} of them valid{}.\n{}",
                     dry_run.kernels.empty() ? "" : kernels.text() + "\n", dry_run.workloads,
                     dry_run.device.name, dry_run.total,
                     dry_run.is_estimate ? fmt::format("by a sample between {} and {}", valid.low, valid.high)
                                         : std::to_string(dry_run.valid),
                     dry_run.compiles ? fmt::format(", from {} compiles", *dry_run.compiles) : "",
                     variants.text());
}

}  // namespace

Exit run_dry_sweep(const Invocation& invocation) {
  const Family& family = invocation.family();
  const SweepOptions options = sweep_options(family, invocation.flags);
  DryRun dry_run{device_to_count_for(invocation)};
  const bool compiles = invocation.flags.arch.has_value();
  Interval valid;
  const auto configs =
      count(family, options, {compiles ? options.budget.configs.value_or(kMostCompiled) : 0, options.seed},
            dry_run, valid);
  const Kernels kernels = invocation.spec ? Kernels{} : kernels_of(family, options, configs, dry_run.device);
  if (!invocation.spec) dry_run.compiles = std::ssize(kernels);
  if (compiles) {
    const std::unique_ptr<Compiler> compiler = start_compilers(options.compile_timeout_s);
    KernelBuilder builder{*compiler, family.sources(), dry_run.device.compute_capability};
    std::vector<Module> modules;
    for (const auto& [expression, kernel] : kernels)
      modules.push_back({builder.keys({kernel}).front(), expression});
    if (invocation.spec) {
      settle_compiler(*invocation.spec, dry_run.device, options.workloads, *compiler);
      modules = modules_of(*invocation.spec, options, configs, builder);
    }
    compile(modules, builder, dry_run);
  }
  fmt::print("{}", invocation.flags.json ? json_of(dry_run, valid) : text_of(dry_run, valid));
  return Exit::kDone;
}

}  // namespace gtune
