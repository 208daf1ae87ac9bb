#include <fmt/format.h>
#include <sys/resource.h>

#include <csignal>

#include "common/clock.hpp"
#include "common/files.hpp"
#include "kernels/probes/probes.hpp"
#include "profiler/analysis/roofline.hpp"
#include "tuner/cli/commands.hpp"
#include "tuner/cli/findings_output.hpp"
#include "tuner/cli/profile_report.hpp"
#include "tuner/cli/quantities.hpp"
#include "tuner/cli/table.hpp"
#include "tuner/compile/kernel_builder.hpp"
#include "tuner/export/formats.hpp"
#include "tuner/export/perfetto.hpp"
#include "tuner/profile/counting.hpp"
#include "tuner/profile/gpu_sharing.hpp"
#include "tuner/profile/recording.hpp"
#include "tuner/sweep/options.hpp"

namespace gtune {
namespace {

std::optional<std::chrono::nanoseconds> parse_span(std::string_view flag, const Flags::Text& text) {
  if (!text || (flag == "--skip" && is_no_time(*text))) return {};
  return std::chrono::nanoseconds{std::llround(parse_time_us(flag, *text, 1e6) * 1e3)};
}

/// Before the program runs, which may take hours and cannot always be repeated.
void check_destinations(const Invocation& invocation) {
  const Flags& flags = invocation.flags;
  std::vector<std::filesystem::path> taken{
      std::filesystem::weakly_canonical(std::filesystem::absolute(invocation.database()))};
  for (const Flags::Text& file : {flags.output, flags.trace}) {
    if (!file || *file == "-") continue;
    check_replaceable(*file, file == flags.output ? kProfileReportOutput : kTimelineOutput);
    const auto path = std::filesystem::weakly_canonical(std::filesystem::absolute(*file));
    if (std::ranges::count(taken, path) > 0)
      throw InputError{
          fmt::format("'{}' is named twice: the database, --output and --trace must differ", *file)};
    taken.push_back(path);
  }
  if (flags.trace == "-") throw InputError{"--trace needs a file: standard output is the program's"};
  Store::open_for_writing(invocation.database());
}

/// The program may number the GPUs differently, so they are matched by UUID. This completes the GPU's
/// description, under which its limits are stored.
void measure_limits_once(const Invocation& invocation, DeviceInfo& gpu, Store& store, bool is_shared) {
  for (int ordinal = 0;; ++ordinal) {
    const std::unique_ptr<Device> device = invocation.start_gpu(ordinal);
    DeviceInfo info = device->describe();
    if (info.uuid != gpu.uuid) continue;
    gpu = std::move(info);
    if (store.limits(gpu).value_or(Limits{}).contains(limit::kLaunchQueued)) return;
    // They would be too low, and every later command would use them.
    if (is_shared) throw std::runtime_error{"another process is using the GPU"};
    fmt::print(stderr, "Measuring the limits of {}, once.\n", printable(gpu.name));
    const std::unique_ptr<Compiler> compiler = start_compilers(SweepOptions{}.compile_timeout_s);
    KernelBuilder probes{*compiler, probe_sources(), gpu.compute_capability};
    store.save_limits(gpu, device->measure_limits(probes.code(probes::all_kernels())));
    return;
  }
}

ProgramAnalysis analyse(const Invocation& invocation, Profile& profile, Store& store) {
  ProgramTrace& trace = profile.trace;
  for (TracedGpu& gpu : trace.gpus) {
    try {
      measure_limits_once(invocation, gpu.device, store,
                          std::ranges::any_of(trace.warnings, is_sharing_warning));
    } catch (const std::exception& error) {
      trace.warnings.push_back(
          fmt::format("The limits of {} could not be measured: {}", gpu.device.name, error.what()));
    }
  }
  const std::vector<Limits> limits = stored_limits(store, trace);
  ProgramAnalysis analysis = analyse_program(trace, limits, nullptr);
  if (!invocation.flags.counters) return analysis;
  if (analysis.heavy_kernels.empty()) {
    fmt::print(stderr, "No kernel takes 5% of the time, so no counters are read.\n");
    return analysis;
  }
  if (profile.ending.signal != 0) {
    profile.counters = {.unavailable = "the program was killed, so it was not run again."};
  } else {
    fmt::print(stderr, "Running the program again, with its output discarded, to read hardware counters.\n");
    profile.counters = count_kernels(invocation.flags.program, analysis.heavy_kernels);
  }
  return analyse_program(trace, limits, &*profile.counters);
}

/// So that a shell or a scheduler sees what it would have seen without gtune.
Exit end_as(const Ending& ending) {
  constexpr int kKilled = 128;
  if (ending.signal == 0) return static_cast<Exit>(ending.exit_status);
  static_cast<void>(std::fflush(stdout));
  const rlimit no_core{0, 0};  // It would replace the program's.
  setrlimit(RLIMIT_CORE, &no_core);
  static_cast<void>(std::signal(ending.signal, SIG_DFL));
  static_cast<void>(std::raise(ending.signal));
  return static_cast<Exit>(kKilled + ending.signal);
}

}  // namespace

Exit run_profile(const Invocation& invocation) {
  const Flags& flags = invocation.flags;
  const RecordingOptions options{flags.program, parse_span("--skip", flags.skip),
                                 parse_span("--duration", flags.duration), flags.serial};
  const std::size_t most_findings = findings_wanted(flags);
  check_destinations(invocation);

  Run run{.command = flags.line, .started_at = utc_now()};
  Profile profile = record_program(options);
  if (flags.serial && !profile.trace.processes.empty())
    profile.trace.warnings.emplace_back(
        "--serial kept kernels from overlapping, and added about 2 µs to each.");

  // One destination that fails must not cost the others, nor hide the program's own failure.
  bool failed = false;
  const auto attempt = [&](const std::function<void()>& step) {
    try {
      step();
    } catch (const std::exception& error) {
      fmt::print(stderr, "gtune: {}\n", printable(error.what()));
      failed = true;
    }
  };
  std::optional<ProgramAnalysis> analysis;
  std::optional<RunId> stored;
  attempt([&] {
    if (profile.trace.processes.empty()) return;
    Store store = Store::open_for_writing(invocation.database());
    analysis = analyse(invocation, profile, store);
    if (!profile.trace.gpus.empty()) run.device = profile.trace.gpus.front().device;
    stored = store.save_profile(run, profile, analysis->steady.split.value_or(Split{}));
  });
  if (!analysis)
    analysis = analyse_program(profile.trace, std::vector<Limits>(profile.trace.gpus.size()), nullptr);
  // The program may have written a file of the same name meanwhile.
  attempt([&] {
    if (!flags.trace) return;
    check_replaceable(*flags.trace, kTimelineOutput);
    write_perfetto(*flags.trace, profile.trace);
  });
  attempt([&] {
    const ProfileReport report{stored, profile, *analysis, most_findings};
    const std::string text = flags.json ? profile_json(report) : profile_text(report);
    if (flags.output.value_or("-") == "-") return fmt::print("{}", text);
    check_replaceable(*flags.output, kProfileReportOutput);
    write_file_atomically(*flags.output, text);
    if (const std::string why = why_no_work(report); !why.empty()) fmt::print(stderr, "{}\n", why);
  });
  const Exit status = end_as(profile.ending);
  return status == Exit::kDone && failed ? Exit::kFailed : status;
}

}  // namespace gtune
