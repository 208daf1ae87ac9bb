#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <list>

#include "common/interrupt.hpp"
#include "tuner/apply/applier.hpp"
#include "tuner/cli/commands.hpp"
#include "tuner/cli/output/json.hpp"
#include "tuner/cli/output/progress_bar.hpp"
#include "tuner/cli/output/summary.hpp"
#include "tuner/cli/quantities.hpp"
#include "tuner/cli/sweep_flags.hpp"
#include "tuner/planning/feasibility.hpp"
#include "tuner/sweep/many_gpus.hpp"
#include "tuner/worker/gpu_lock.hpp"

namespace gtune {
namespace {

std::string next_command(const Family& family, const SweepReport& report) {
  if (report.device.kind == DeviceKind::kGpu)
    return fmt::format("gtune export {} -o {}_tuned.h", family.name(), own_name_of(family));
  const Workload& workload = report.outcomes.front().workload;
  return fmt::format("gtune apply {} photo.png{}{}", family.name(),
                     family.signature(workload).inputs.size() > 1 ? " other.png" : "",
                     makes_images(family, workload) ? " -o result.png" : "");
}

std::string next_steps(const Invocation& invocation, const Family& family, const SweepReport& report) {
  return fmt::format("Why: gtune explain {}{}\nNext: {}\nSee: gtune view{}\n",
                     static_cast<std::int64_t>(report.run), invocation.database_flag(),
                     next_command(family, report) + invocation.database_flag(),
                     report.device.kind == DeviceKind::kGpu
                         ? invocation.database_flag()
                         : " --example, for what a GPU does with this (recorded on an H100)");
}

std::string shard_summary(const SweepReport& report, const Shard& shard) {
  return fmt::format(
      "{}{}Shard {} of {} on {}: {} trials measured and {} reused. `gtune import` merges the shards' "
      "databases.\n",
      fmt::join(report.notes, "\n"), report.notes.empty() ? "" : "\n", shard.number, shard.count,
      report.device.name, report.tally.measured, report.tally.reused);
}

/// One device's sweep, checked and ready to start.
class SweepOnDevice {
 public:
  SweepOnDevice(const Invocation& invocation, const SweepFlags& flags, NamedFamily family,
                DeviceChoice choice)
      : invocation_{invocation},
        family_{std::move(family)},
        options_{sweep_options(family_.get(), flags, invocation.line)},
        open_{invocation.devices.open_for(family_.get(), choice)} {
    require_feasible(family_.get(), options_, open_);
    if (choice.gpu) options_.stored.gpu = std::to_string(*choice.gpu);
  }

  [[nodiscard]] const DeviceInfo& device() const { return open_.info; }

  GpuSweep start(int tasks, Progress& progress) {
    store_ = Store::open_for_writing(invocation_.database());
    compiler_ = start_compilers(options_.compile_timeout_s, tasks);
    std::optional<std::string> budget_note;
    if (family_.user)
      budget_note = prepare_sweep(*family_.user, open_.info, options_, *compiler_, print_note);
    notes_ = opening_notes(family_.get(), options_, open_);
    if (const auto note = family_.user ? claim_name(*family_.user, *store_) : std::nullopt)
      notes_.push_back(*note);
    if (budget_note) notes_.push_back(*budget_note);
    for (const std::string& note : notes_) print_note(note);
    return {family_.get(),
            options_,
            {*compiler_, std::move(open_.device), open_.info,
             [this] { return invocation_.devices.start_tracer(open_.ordinal); },
             [this] { return invocation_.devices.start_cpu(); },
             [this] { return invocation_.devices.start_meter(open_.ordinal); }},
            *store_,
            progress};
  }

  /// Prints its summary, unless JSON was asked for. False if nothing won.
  bool conclude(SweepReport& report) {
    // A terminal already shows the opening notes just above the summary.
    if (invocation_.json || isatty(STDOUT_FILENO) == 0)
      report.notes.insert(report.notes.begin(), notes_.begin(), notes_.end());
    const bool any_winner =
        std::ranges::any_of(headlines(report), [](const Headline& line) { return line.winner != nullptr; });
    if (!invocation_.json)
      fmt::print("{}{}", options_.shard ? shard_summary(report, *options_.shard) : summary_of(report),
                 any_winner ? next_steps(invocation_, family_.get(), report) : "");
    if (any_winner || options_.shard) return true;
    fmt::print(stderr, "gtune: nothing won: {}\n", report.outcomes.front().failure_reason);
    return false;
  }

 private:
  const Invocation& invocation_;
  NamedFamily family_;
  SweepOptions options_;
  OpenDevice open_;
  std::optional<Store> store_;
  std::unique_ptr<Compiler> compiler_;
  std::vector<std::string> notes_;
};

std::list<SweepOnDevice> tasks_of(const Invocation& invocation, const SweepFlags& flags,
                                  const NamedFamily& family) {
  std::list<SweepOnDevice> tasks;
  if (flags.device.gpu != "all") {
    tasks.emplace_back(invocation, flags, family, flags.device.choice());
    return tasks;
  }
  for (const int number : one_of_each_model(invocation.devices.gpus()))
    tasks.emplace_back(invocation, flags, family.for_another_gpu(), DeviceChoice{number});
  return tasks;
}

/// All sweeps lock GPUs in the same order, so that they cannot deadlock.
std::vector<GpuLock> locks_for(const std::list<SweepOnDevice>& tasks) {
  std::map<std::string, DeviceInfo> by_uuid;
  for (const SweepOnDevice& task : tasks) by_uuid.emplace(task.device().uuid, task.device());
  std::vector<GpuLock> locks;
  for (const auto& [uuid, device] : by_uuid) locks.emplace_back(device);
  return locks;
}

std::vector<GpuResult> run_all(std::list<SweepOnDevice>& tasks) {
  ProgressBar bar;
  Progress quiet;
  std::vector<GpuSweep> sweeps;
  for (SweepOnDevice& task : tasks)
    sweeps.push_back(task.start(static_cast<int>(tasks.size()), sweeps.empty() ? bar : quiet));
  return sweep_at_once(std::move(sweeps));
}

DeviceInfo device_to_count_for(const Invocation& invocation, const SweepFlags& flags, const Family& family) {
  if (flags.device.gpu == "all")
    throw InputError{"--dry-run counts for one GPU; name it by --gpu N or --arch"};
  if (flags.device.cpu && !flags.arch) return invocation.devices.open_for(family, flags.device.choice()).info;
  if (!flags.arch) {
    // Counting needs no GPU, so only --cpu asks for the CPU's space.
    const OpenDevice open = invocation.devices.open(flags.device.choice());
    return open.why_not_gpu.empty() ? open.info : nominal_gpu(90);
  }
  const auto number = flags.arch->starts_with("sm_") ? as_integer(flags.arch->substr(3)) : std::nullopt;
  if (!number || *number < 10 || *number > 999)
    throw InputError{"--arch cannot be '" + *flags.arch + "'; it is like sm_90"};
  if (flags.device.cpu) throw InputError{"--arch is for a GPU, and excludes --cpu"};
  return nominal_gpu(static_cast<int>(*number));
}

Exit run_dry_sweep(const Invocation& invocation, const SweepFlags& flags, const NamedFamily& family) {
  const SweepOptions options = sweep_options(family.get(), flags, invocation.line);
  const DeviceInfo device = device_to_count_for(invocation, flags, family.get());
  const std::unique_ptr<Compiler> compiler =
      flags.arch ? start_compilers(options.compile_timeout_s) : nullptr;
  if (compiler && family.user) family.user->prepare(device, options.workloads, *compiler, {}, print_note);
  const DryRun dry_run = with_progress_bar(
      [&](Progress& bar) { return dry_run_of(family.get(), options, device, compiler.get(), bar); });
  fmt::print("{}", invocation.json ? dry_run_json(dry_run) : summary_of(dry_run));
  return Exit::kDone;
}

Exit run_sweep(const Invocation& invocation, const SweepFlags& flags) {
  const NamedFamily family = invocation.family(flags.family, Access::kWriting);
  if (flags.dry_run) return run_dry_sweep(invocation, flags, family);
  std::list<SweepOnDevice> tasks = tasks_of(invocation, flags, family);
  const std::vector<GpuLock> locks = locks_for(tasks);
  catch_interrupts();
  std::vector<GpuResult> results = run_all(tasks);

  std::vector<SweepReport> reports;
  std::exception_ptr failure;
  bool all_won = true;
  auto task = tasks.begin();
  for (GpuResult& result : results) {
    if (result.failure) {
      failure = result.failure;
      if (tasks.size() > 1) fmt::print(stderr, "The sweep of {} did not finish.\n", task->device().name);
    } else {
      all_won &= task->conclude(reports.emplace_back(std::move(result.report)));
    }
    ++task;
  }
  if (invocation.json && !reports.empty())
    fmt::print("{}", flags.device.gpu == "all" ? sweeps_json(reports) : sweep_json(reports.front()));
  if (failure) std::rethrow_exception(failure);
  return all_won ? Exit::kDone : Exit::kFailed;
}

}  // namespace

Subcommand sweep_command() { return subcommand(run_sweep); }

}  // namespace gtune
