#include "tuner/frontends/program/finals.hpp"

#include <fmt/core.h>

#include "common/files.hpp"
#include "common/parallel.hpp"
#include "common/shell.hpp"
#include "tuner/devices/devices.hpp"
#include "tuner/measure/sampling.hpp"
#include "tuner/profile/counting.hpp"
#include "tuner/worker/sanitizer_tool.hpp"

namespace gtune::program {
namespace {

/// The rank test needs four runs of each for 95% confidence. With more it forgives an outlier.
constexpr std::size_t kFewestPairs = 4;
constexpr std::size_t kMostPairs = 7;

using Samples = std::array<std::vector<double>, 2>;

PairedTimes compared(Samples samples) {
  for (std::vector<double>& own : samples) std::ranges::sort(own);
  return {summarise(samples[0]), summarise(samples[1]), ratio_interval(samples[1], samples[0]).value()};
}

/// The order is ABBA, so that a drift favours neither. It stops when `run` returns false.
void in_turn(std::size_t pairs, const std::function<bool(std::size_t side)>& run) {
  for (std::size_t i = 0; i < 2 * pairs && run((i + 1) / 2 % 2); ++i) continue;
}

PairedTimes wall_times(const Workbench& bench, const ProgramMeter& meter, std::size_t copy,
                       Measurement& result) {
  Samples samples;
  in_turn(kFewestPairs, [&](std::size_t side) {
    double& wall_us = samples.at(side).emplace_back();
    for (std::size_t command = 0; command < bench.recipe().commands.size(); ++command) {
      const CommandResult run = bench.run_plainly(bench.start_of(side * copy, command), meter.time_limit());
      wall_us += run.wall_s * 1e6;
      if (side == 1 && run.ending.exit_status != meter.first_run(command).command.ending.exit_status)
        result = {Status::kWrongResult, "without tracing, it " + run.ending_text()};
    }
    return true;
  });
  return compared(samples);
}

/// memcheck slows a kernel by up to 100 times and racecheck by far more, so each checks only the first
/// launches.
CheckResult run_sanitizer_on(const Workbench& bench, const ProgramMeter& meter, std::size_t copy,
                             std::size_t command, const SanitizerCheck& check) {
  constexpr double kMostSlowdown = 200;
  const SurveyedKernel& kernel = meter.first_run(command).kernels.at(check.kernel);
  const double launch_us = std::max(kernel.time_us / static_cast<double>(launch_count(kernel)), 1.0);
  const auto [budget_us, most] =
      check.tool == CheckKind::kMemcheck ? std::pair{10e3, 500.0} : std::pair{200.0, 10.0};
  const auto launches = static_cast<std::int64_t>(std::clamp(budget_us / launch_us, 1.0, most));

  // Without memcheck there is no patch, so it may take longer. It also slows the launches that it does not
  // check.
  const Seconds limit = (meter.time_limit() + Seconds{10}) * (check.tool == CheckKind::kMemcheck ? 5 : 1);
  const PrivateFolder folder;
  const std::string log = folder.path() / "log";
  // A symbol has each name after its length, except that of an extern "C" kernel.
  const std::string identifier = identifier_of(check.kernel);
  CommandLine tool = sanitizer_command(find_sanitizer().value(), check.tool);
  tool.insert(tool.end(),
              {"--kernel-name", fmt::format("kns={}{}", identifier.size(), identifier), "--kernel-name",
               "kne=" + identifier, "--launch-count", std::to_string(launches), "--log-file", log});
  const CommandResult run = bench.run_plainly(bench.start_of(copy, command, tool),
                                              limit + Seconds{kMostSlowdown * launch_us / 1e6});
  CheckResult result = result_of_sanitizer(check.tool, read_or_empty(log), !run.is_timed_out);
  if (run.is_timed_out && result.outcome != CheckOutcome::kFailed)
    result.reason = fmt::format("compute-sanitizer's {} {}", name(check.tool), run.ending_text());
  return result;
}

}  // namespace

Confirmation confirm(Workbench& bench, ProgramMeter& meter, std::size_t copy) {
  const GpuLock lock{meter.gpu()};
  const std::vector<CommandLine>& commands = bench.recipe().commands;
  Confirmation confirmation;
  Samples totals;
  std::vector<Samples> of_commands(commands.size());
  in_turn(kMostPairs, [&](std::size_t side) {
    const Outcome& outcome = (side == 0 ? confirmation.original : confirmation.patched) =
        meter.measure_alone(side * copy);
    if (side == 0 && !outcome.is_ok())
      throw InputError{"in a later run of the original program, " + outcome.result.reason +
                       "; name your own test with --check"};
    totals.at(side).push_back(outcome.kernel_us());
    for (std::size_t i = 0; i < outcome.commands_us.size(); ++i)
      of_commands[i].at(side).push_back(outcome.commands_us[i]);
    if (!outcome.is_ok() || totals[0].size() != kFewestPairs || totals[1].size() != kFewestPairs)
      return outcome.is_ok();
    // Further runs are needed only if the first ones leave the verdict open.
    const RatioInterval interval = compared(totals).interval;
    return interval.low < kLeastPatchSpeedup && interval.high > kLeastPatchSpeedup;
  });
  if (!confirmation.patched.is_ok()) return confirmation;
  const PairedTimes& kernel = confirmation.kernel = compared(totals);
  std::string& why = confirmation.why_not_faster;
  if (kernel.interval.low <= 1 || kernel.speedup() < kLeastPatchSpeedup)
    why = fmt::format("its speedup of {:.2f}x ({:.2f} to {:.2f}) is not significant", kernel.speedup(),
                      kernel.interval.low, kernel.interval.high);
  for (std::size_t i = 0; i < commands.size() && why.empty(); ++i) {
    if (compared(of_commands[i]).is_slower())
      why = "it slows the kernels of " + command_of_words(commands[i]);
  }
  if (!why.empty()) return confirmation;
  confirmation.wall = wall_times(bench, meter, copy, confirmation.patched.result);
  if (confirmation.wall->is_slower()) why = "its kernels are faster, but the whole program is slower";
  return confirmation;
}

bool sanitize(const Workbench& bench, const ProgramMeter& meter, std::size_t copy,
              std::vector<SanitizerCheck>& checks) {
  if (!find_sanitizer()) return false;
  const GpuLock lock{meter.gpu()};
  for_each_in_parallel(checks.size(), meter.runs_at_once(), [&](std::size_t i) {
    SanitizerCheck& check = checks[i];
    check.result = {CheckOutcome::kPassed};
    for (std::size_t command = 0; command < bench.recipe().commands.size(); ++command) {
      if (check.result.outcome == CheckOutcome::kPassed &&
          meter.first_run(command).kernels.contains(check.kernel))
        check.result = run_sanitizer_on(bench, meter, copy, command, check);
    }
  });
  return true;
}

CounterReport count_heavy_kernels(const Workbench& bench, const ProgramMeter& meter, std::size_t copy,
                                  const Tunables& tunables, const Outcome& outcome) {
  std::vector<KernelToCount> wanted;
  for (const TunableKernel& kernel : tunables.kernels) {
    const SurveyedKernel& run = outcome.kernels.at(kernel.name);
    // The outcome adds up the launches of several runs, and a run those of its processes.
    const SurveyedRun& first = meter.first_run(0);
    const bool is_known = first.processes == 1 && first.kernels.contains(kernel.name);
    const auto& [shape, count] = run.launches.at(0);
    wanted.push_back({run.name, shape, is_known ? first.kernels.at(kernel.name).launches.at(0).count : 1,
                      run.time_us / static_cast<double>(count)});
  }
  const Spawn start = bench.start_of(copy, 0);
  const GpuLock lock{meter.gpu()};
  CounterReport report = count_kernels(start.command, wanted, start.environment);
  for (KernelCounters& kernel : report.kernels) kernel.name = name_in_source(kernel.name);
  return report;
}

std::optional<FastMath> measure_fast_math(Workbench& bench, const ProgramMeter& meter, std::size_t copy,
                                          double kernel_us) {
  constexpr double kWorthOffering = 1.1;
  constexpr std::size_t kRuns = 3;
  const GpuLock lock{meter.gpu()};
  FastMath offer{.error = ResultError{.largest = 0}, .passes = true};
  std::vector<double> samples_us;
  while (samples_us.size() < kRuns) {
    double& total_us = samples_us.emplace_back();
    for (std::size_t command = 0; command < bench.recipe().commands.size(); ++command) {
      SurveyedRun run = meter.run_alone(copy, command);
      const SurveyedRun& original = meter.first_run(command);
      if (!run.survey.failure.empty() || run.survey.failed_calls > original.survey.failed_calls ||
          run.kernels.size() != original.kernels.size())
        return std::nullopt;
      total_us += run.survey.kernel_us;
      if (samples_us.size() > 1) continue;
      bench.run_check(copy, run);
      offer.passes &=
          run.failed_check.empty() && run.command.ending.exit_status == original.command.ending.exit_status;
      const std::optional<ResultError> error = meter.check_of(command).error_of(run);
      if (!error || (offer.error && offer.error->largest &&
                     (!error->largest || *error->largest >= *offer.error->largest)))
        offer.error = error;
    }
    offer.speedup = kernel_us / summarise(samples_us).median_us;
    if (offer.speedup < kWorthOffering) return std::nullopt;
  }
  return offer;
}

}  // namespace gtune::program
