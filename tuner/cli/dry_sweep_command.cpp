#include <fmt/format.h>

#include "kernels/runtime/dry_backend.hpp"
#include "tuner/cli/commands.hpp"
#include "tuner/cli/json_output.hpp"
#include "tuner/cli/progress_bar.hpp"
#include "tuner/cli/quantities.hpp"
#include "tuner/cli/sweep_options.hpp"
#include "tuner/cli/table.hpp"
#include "tuner/compile/kernel_builder.hpp"

namespace gtune {
namespace {

using Kernels = std::map<std::string, runtime::Kernel>;

DeviceInfo device_to_count_for(const Invocation& invocation) {
  const Flags& flags = invocation.flags;
  if (!flags.arch) {
    // Counting needs no card, so only --cpu asks for the CPU's space.
    const OpenDevice open = invocation.open_device();
    return open.why_not_gpu.empty() ? open.info : nominal_card(90);
  }
  const auto number = flags.arch->starts_with("sm_") ? as_integer(flags.arch->substr(3)) : std::nullopt;
  if (!number || *number < 10 || *number > 999)
    throw InputError{"--arch cannot be '" + *flags.arch + "'; it is like sm_90"};
  if (flags.cpu) throw InputError{"--arch is for a card, and excludes --cpu"};
  return nominal_card(static_cast<int>(*number));
}

Kernels count(const Family& family, const SweepOptions& options, DryRun& dry_run) {
  Kernels kernels;
  for (const Workload& workload : options.workloads) {
    const Enumeration space = enumerate(family.space(workload, dry_run.device), options.overrides);
    ++dry_run.workloads;
    dry_run.total += space.total;
    dry_run.valid += std::ssize(space.valid);
    for (const auto& [constraint, points] : space.rejected) dry_run.rejected[constraint] += points;
    for (const Config& config : space.valid) {
      ++dry_run.valid_by_variant[to_text(config.at("variant"))];
      if (dry_run.device.kind == DeviceKind::kCpu) continue;
      for (const runtime::Kernel& kernel :
           needs_of(family.job(workload, config), card_of(dry_run.device)).kernels) {
        kernels.emplace(kernel.expression, kernel);
      }
    }
  }
  dry_run.compiles = std::ssize(kernels);
  return kernels;
}

void compile(const Family& family, const SweepOptions& options, const Kernels& kernels, DryRun& dry_run) {
  const std::unique_ptr<Compiler> compiler = start_compilers(options.compile_timeout_s);
  KernelBuilder builder{*compiler, family.sources(), dry_run.device.compute_capability};
  ProgressBar progress;
  progress.begin("compiling", 1, static_cast<double>(kernels.size()));
  for (const auto& [expression, kernel] : kernels) builder.request({kernel});
  for (const auto& [expression, kernel] : kernels) {
    const Build build = builder.build({kernel});
    if (build.log.find(" cannot compile for sm_") != std::string::npos) throw InputError{build.log};
    dry_run.kernels.push_back(
        {build.reports.empty() ? KernelReport{expression} : build.reports.front(), build.status, build.log});
    progress.advance(1);
  }
}

std::string text_of(const DryRun& dry_run) {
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
  if (dry_run.valid == 0) variants.add({why_empty({.rejected = dry_run.rejected})});
  return fmt::format(
      "{}{} workloads on {}: {} kernel configurations, {} of them valid, from {} compiles.\n{}",
      dry_run.kernels.empty() ? "" : kernels.text() + "\n", dry_run.workloads, dry_run.device.name,
      dry_run.total, dry_run.valid, dry_run.compiles, variants.text());
}

}  // namespace

Exit run_dry_sweep(const Invocation& invocation) {
  const Family& family = invocation.family();
  const SweepOptions options = sweep_options(family, invocation.flags);
  DryRun dry_run{device_to_count_for(invocation)};
  const Kernels kernels = count(family, options, dry_run);
  if (invocation.flags.arch) compile(family, options, kernels, dry_run);
  fmt::print("{}", invocation.flags.json ? dry_run_json(dry_run) : text_of(dry_run));
  return Exit::kDone;
}

}  // namespace gtune
