#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <list>

#include "common/interrupt.hpp"
#include "tuner/cli/commands.hpp"
#include "tuner/cli/feasibility.hpp"
#include "tuner/cli/json_output.hpp"
#include "tuner/cli/progress_bar.hpp"
#include "tuner/cli/spec_setup.hpp"
#include "tuner/cli/summary.hpp"
#include "tuner/cli/sweep_options.hpp"
#include "tuner/sweep/many_gpus.hpp"
#include "tuner/worker/gpu_lock.hpp"

namespace gtune {
namespace {

std::vector<std::string> opening_notes(const Family& family, const SweepOptions& options,
                                       const OpenDevice& open) {
  std::vector<std::string> notes;
  if (!open.why_not_gpu.empty())
    notes.push_back("There is no GPU, so this tunes the CPU version: " + open.why_not_gpu + ".");
  if (const auto idle = without_effect(family, options, open.info); !idle.empty()) {
    notes.push_back(fmt::format("No effect on this device and these variants: {}.", fmt::join(idle, ", ")));
  }
  for (const Workload& workload : options.workloads) {
    const std::optional<std::string> remark = family.task(workload).remark;
    if (remark && std::ranges::count(notes, *remark) == 0) notes.push_back(*remark);
  }
  return notes;
}

void require_energy_meter(const OpenDevice& open) {
  if (open.info.kind == DeviceKind::kCpu) {
    throw InputError{"--objective energy reads a GPU's meter, and this sweep is on the CPU" +
                     (open.why_not_gpu.empty() ? "" : ": " + open.why_not_gpu)};
  }
  if (!open.device->instruments().meters_energy) {
    throw InputError{"--objective energy needs NVML's energy meter, which " + open.info.name +
                     " does not offer here; choose another objective"};
  }
}

std::string next_command(const Invocation& invocation, const SweepReport& report) {
  const std::string family = invocation.family().name();
  if (report.device.kind == DeviceKind::kGpu)
    return fmt::format("gtune export {} -o {}_tuned.h{}", family,
                       invocation.spec ? invocation.spec->spec().name : family, invocation.database_flag());
  const Workload& workload = report.outcomes.front().workload;
  return fmt::format("gtune apply {} photo.png{}{}{}", family,
                     invocation.family().signature(workload).inputs.size() > 1 ? " other.png" : "",
                     makes_images(invocation.family(), workload) ? " -o result.png" : "",
                     invocation.database_flag());
}

std::string next_steps(const Invocation& invocation, const SweepReport& report) {
  return fmt::format("Why: gtune explain {}{}\nNext: {}\nSee: gtune view{}\n",
                     static_cast<std::int64_t>(report.run), invocation.database_flag(),
                     next_command(invocation, report),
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
  explicit SweepOnDevice(Invocation given)
      : invocation_{std::move(given)},
        options_{sweep_options(invocation_.family(), invocation_.flags)},
        open_{invocation_.spec ? open_gpu_for_spec(invocation_) : invocation_.open_device()} {
    require_feasible(invocation_.family(), options_, open_.info);
    if (options_.objective == Objective::kEnergy) require_energy_meter(open_);
  }

  [[nodiscard]] const DeviceInfo& device() const { return open_.info; }

  GpuSweep start(int tasks, Progress& progress) {
    store_ = Store::open_for_writing(invocation_.database());
    compiler_ = start_compilers(options_.compile_timeout_s, tasks);
    std::optional<std::string> budget_note;
    if (spec::SpecFamily* spec = invocation_.spec.get()) {
      budget_note = settle_budget(*spec, open_.info, options_);
      settle_compiler(*spec, open_.info, options_.workloads, *compiler_,
                      sure_to_be_tried(*spec, open_.info, options_));
    }
    notes_ = opening_notes(invocation_.family(), options_, open_);
    if (invocation_.spec) claim_name();
    if (budget_note) notes_.push_back(*budget_note);
    for (const std::string& note : notes_) fmt::print(stderr, "{}\n", note);
    return {invocation_.family(),
            options_,
            {*compiler_, std::move(open_.device), open_.info,
             [this] { return invocation_.start_tracer(open_.ordinal); },
             [this] { return invocation_.start_cpu(); },
             [this] { return invocation_.start_meter(open_.ordinal); }},
            *store_,
            progress};
  }

  /// Prints its summary, unless JSON was asked for. False if nothing won.
  bool conclude(SweepReport& report) {
    // On a terminal they stand just above already.
    if (invocation_.flags.json || isatty(STDOUT_FILENO) == 0)
      report.notes.insert(report.notes.begin(), notes_.begin(), notes_.end());
    const bool any_winner =
        std::ranges::any_of(headlines(report), [](const Headline& line) { return line.winner != nullptr; });
    if (!invocation_.flags.json)
      fmt::print("{}{}", options_.shard ? shard_summary(report, *options_.shard) : summary_of(report),
                 any_winner ? next_steps(invocation_, report) : "");
    if (any_winner || options_.shard) return true;
    fmt::print(stderr, "gtune: nothing won: {}\n", report.outcomes.front().failure_reason);
    return false;
  }

 private:
  /// A copy of a spec shares the results of the original, which keeps the name.
  void claim_name() {
    const spec::Spec& spec = invocation_.spec->spec();
    const std::string name = invocation_.spec->name();
    std::map<std::string, std::filesystem::path> files = store_.value().spec_files();
    if (std::error_code missing; std::filesystem::exists(files[name], missing)) return;
    store_.value().save_spec_file(name, std::filesystem::absolute(spec.file));
    if (name != spec.name && files.contains(spec.name)) {
      notes_.push_back(fmt::format("{} is named {} too, so the results of this spec are stored as {}.",
                                   files.at(spec.name).string(), spec.name, name));
    }
  }

  Invocation invocation_;
  SweepOptions options_;
  OpenDevice open_;
  std::optional<Store> store_;
  std::unique_ptr<Compiler> compiler_;
  std::vector<std::string> notes_;
};

std::list<SweepOnDevice> tasks_of(const Invocation& invocation) {
  std::list<SweepOnDevice> tasks;
  if (invocation.flags.gpu != "all") {
    tasks.emplace_back(invocation);
    return tasks;
  }
  for (const int number : one_of_each_model(invocation.gpus())) {
    Invocation own = invocation;
    own.flags.gpu = std::to_string(number);
    // A spec's family belongs to one GPU.
    if (own.spec) {
      own.spec = std::make_shared<spec::SpecFamily>(invocation.spec->spec());
      own.spec->store_as(invocation.spec->name());
      own.families.back() = own.spec.get();
    }
    tasks.emplace_back(std::move(own));
  }
  return tasks;
}

/// In an order that all sweeps share, so that none holds a GPU that another's turn depends on.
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

}  // namespace

Exit run_sweep(const Invocation& invocation) {
  std::list<SweepOnDevice> tasks = tasks_of(invocation);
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
  if (invocation.flags.json && !reports.empty())
    fmt::print("{}", invocation.flags.gpu == "all" ? sweeps_json(reports) : sweep_json(reports.front()));
  if (failure) std::rethrow_exception(failure);
  return all_won ? Exit::kDone : Exit::kFailed;
}

}  // namespace gtune
