#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>

#include "tuner/cli/commands.hpp"
#include "tuner/cli/json_output.hpp"
#include "tuner/cli/progress_bar.hpp"
#include "tuner/cli/spec_setup.hpp"
#include "tuner/cli/summary.hpp"
#include "tuner/cli/sweep_options.hpp"
#include "tuner/process/interrupt.hpp"
#include "tuner/sweep/sweep.hpp"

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
    const std::optional<std::string> remark = family.remark(workload);
    if (remark && std::ranges::count(notes, *remark) == 0) notes.push_back(*remark);
  }
  return notes;
}

void require_energy_meter(const OpenDevice& open) {
  if (open.info.kind == DeviceKind::kCpu) {
    throw InputError{"--objective energy reads a card's meter, and this sweep is on the CPU" +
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
    return fmt::format("gtune export {0} -o {0}_tuned.h{1}", family, invocation.database_flag());
  const Workload& workload = report.outcomes.front().workload;
  return fmt::format("gtune apply {} photo.png{}{}{}", family,
                     invocation.family().signature(workload).inputs.size() > 1 ? " other.png" : "",
                     makes_images(invocation.family(), workload) ? " -o result.png" : "",
                     invocation.database_flag());
}

}  // namespace

Exit run_sweep(const Invocation& invocation) {
  const Family& family = invocation.family();
  SweepOptions options = sweep_options(family, invocation.flags);
  OpenDevice open = invocation.spec ? open_card_for_spec(invocation) : invocation.open_device();
  require_feasible(family, options, open.info);
  if (options.objective == Objective::kEnergy) require_energy_meter(open);
  Store store = Store::open_for_writing(invocation.database());

  catch_interrupts();
  const std::unique_ptr<Compiler> compiler = start_compilers(options.compile_timeout_s);
  std::optional<std::string> budget_note;
  if (invocation.spec) {
    budget_note = settle_budget(*invocation.spec, open.info, options);
    settle_compiler(*invocation.spec, open.info, options.workloads, *compiler,
                    sure_to_be_tried(*invocation.spec, open.info, options));
    store.save_spec_file(family.name(), std::filesystem::absolute(invocation.spec->spec().file));
  }
  std::vector<std::string> notes = opening_notes(family, options, open);
  if (budget_note) notes.push_back(*budget_note);
  for (const std::string& note : notes) fmt::print(stderr, "{}\n", note);

  SweepReport report = [&] {
    ProgressBar progress;
    Rig rig{*compiler,
            std::move(open.device),
            open.info,
            [&] { return invocation.start_tracer(open.ordinal); },
            [&] { return invocation.start_cpu(); },
            [&] { return invocation.start_meter(open.ordinal); }};
    return sweep(family, options, std::move(rig), store, progress);
  }();
  // On a terminal they stand just above already.
  if (invocation.flags.json || isatty(STDOUT_FILENO) == 0)
    report.notes.insert(report.notes.begin(), notes.begin(), notes.end());

  const bool any_winner =
      std::ranges::any_of(headlines(report), [](const Headline& line) { return line.winner != nullptr; });
  if (invocation.flags.json) {
    fmt::print("{}", sweep_json(report));
  } else {
    fmt::print("{}", summary_of(report));
    if (any_winner) {
      fmt::print("Why: gtune explain {}{}\nNext: {}\n", static_cast<std::int64_t>(report.run),
                 invocation.database_flag(), next_command(invocation, report));
      fmt::print("See: gtune view{}\n",
                 report.device.kind == DeviceKind::kGpu
                     ? invocation.database_flag()
                     : " --example, for what a card does with this (recorded on an H100)");
    }
  }
  if (any_winner) return Exit::kDone;
  fmt::print(stderr, "gtune: nothing won: {}\n", report.outcomes.front().setback);
  return Exit::kFailed;
}

}  // namespace gtune
