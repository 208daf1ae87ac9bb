#include <sys/resource.h>

#include <csignal>

#include "common/clock.hpp"
#include "common/files.hpp"
#include "tuner/cli/commands.hpp"
#include "tuner/cli/output/explanation.hpp"
#include "tuner/cli/output/terminal.hpp"
#include "tuner/export/formats.hpp"
#include "tuner/profile/counting.hpp"
#include "tuner/profile/gpu_sharing.hpp"
#include "tuner/profile/recording.hpp"

namespace gtune {
namespace {

struct ProfileFlags : Syntax {
  ProfileFlags() : Syntax{"profile", "Trace an unmodified program, and explain it"} { program.emplace(); }

  const FlagText& skip = add_text({"--skip", "T", "Leave out this much from the program's start: 2s, 500ms"});
  const FlagText& duration = add_text({"--duration", "T", "Trace for this long; the program runs on"});
  const bool& serial = add_switch(
      {"--serial", "", "Run kernels one at a time, which times those of many brief blocks exactly"});
  const FlagText& trace = add_text({"--trace", "FILE", "Write a timeline that Perfetto opens"});
  const FlagText& output = add_text({"-o,--output", "FILE", "Write the report here"});
  FindingsFlags findings{*this};
  const bool& counters =
      add_switch({.name = "--counters",
                  .help = "Run it again, once or twice, for its heaviest kernels' counters",
                  .excludes = "--no-counters"});
  const FlagList& kernels = add_list({.name = "--kernel",
                                      .placeholder = "NAME",
                                      .help = "As --counters, but for this kernel; may be repeated",
                                      .excludes = "--no-counters",
                                      .is_verbatim = true});
};

std::optional<std::chrono::nanoseconds> parse_span(std::string_view flag, const FlagText& text) {
  if (!text || (flag == "--skip" && is_no_time(*text))) return {};
  return std::chrono::nanoseconds{std::llround(parse_time_us(flag, *text, 1e6) * 1e3)};
}

/// This is done before the program runs, which may take hours and cannot always be repeated.
void check_destinations(const Invocation& invocation, const ProfileFlags& flags) {
  std::vector<std::filesystem::path> taken{resolved_path(invocation.database())};
  for (const FlagText& file : {flags.output, flags.trace}) {
    if (!file || *file == "-") continue;
    check_replaceable(*file, file == flags.output ? kProfileReportOutput : kTimelineOutput);
    const auto path = resolved_path(*file);
    if (std::ranges::count(taken, path) > 0)
      throw InputError{
          fmt::format("'{}' is named twice: the database, --output and --trace must differ", *file)};
    taken.push_back(path);
  }
  if (flags.trace == "-") throw InputError{"--trace needs a file: standard output is the program's"};
  Store::open_for_writing(invocation.database());
}

ProgramAnalysis analyse(const Invocation& invocation, const ProfileFlags& flags, Profile& profile,
                        Store& store) {
  Trace& trace = profile.trace;
  for (TracedGpu& gpu : trace.gpus) {
    try {
      invocation.devices.measure_peaks_once(
          gpu.device, store, std::ranges::any_of(trace.warnings, is_sharing_warning), print_note);
    } catch (const std::exception& error) {
      trace.warnings.push_back(
          fmt::format("The peak rates of {} could not be measured: {}", gpu.device.name, error.what()));
    }
  }
  const std::vector<Peaks> peaks = stored_peaks(store, trace);
  ProgramAnalysis analysis = analyse_program(trace, peaks, nullptr, profile.program);
  if (!flags.counters && flags.kernels.empty()) return analysis;
  std::vector<KernelToCount> kernels = analysis.heavy_kernels;
  try {
    if (!flags.kernels.empty()) kernels = kernels_named(trace, flags.kernels);
  } catch (const InputError& error) {
    // The run may have taken hours, so its trace is still reported and stored.
    trace.warnings.push_back(fmt::format("no counters are read, because {}", error.what()));
    return analysis;
  }
  if (kernels.empty()) {
    fmt::print(stderr,
               "No kernel limits the steady state, so no counters are read. Name one with --kernel.\n");
    return analysis;
  }
  if (profile.ending.signal != 0) {
    profile.counters = {.unavailable = "the program was killed, so it was not run again."};
  } else {
    fmt::print(stderr, "Running the program again, with its output discarded, to read hardware counters.\n");
    profile.counters = count_kernels(*flags.program, kernels);
  }
  return analyse_program(trace, peaks, &*profile.counters, profile.program);
}

/// Ends as the program did, so that a shell or a scheduler sees what it would have seen without gtune.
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

Exit run_profile(const Invocation& invocation, const ProfileFlags& flags) {
  const RecordingOptions options{*flags.program, parse_span("--skip", flags.skip),
                                 parse_span("--duration", flags.duration), flags.serial};
  const std::size_t most_findings = flags.findings.most_findings();
  check_destinations(invocation, flags);

  Run run{.command = invocation.line, .started_at = utc_now()};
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
    analysis = analyse(invocation, flags, profile, store);
    if (!profile.trace.gpus.empty()) run.device = profile.trace.gpus.front().device;
    stored = store.save_profile(run, profile, analysis->steady.breakdown.value_or(TimeBreakdown{}));
  });
  if (!analysis)
    analysis = analyse_program(profile.trace, std::vector<Peaks>(profile.trace.gpus.size()), nullptr);
  // The program may have written a file of the same name meanwhile.
  attempt([&] {
    if (!flags.trace) return;
    check_replaceable(*flags.trace, kTimelineOutput);
    write_perfetto(*flags.trace, profile.trace);
  });
  attempt([&] {
    const ProfileReport report{stored, profile, *analysis, most_findings};
    const std::string text = invocation.json ? profile_json(report) : profile_text(report);
    if (flags.output.value_or("-") == "-") return fmt::print("{}", text);
    check_replaceable(*flags.output, kProfileReportOutput);
    write_file_atomically(*flags.output, text);
    if (const std::string why = why_no_work(report); !why.empty()) fmt::print(stderr, "{}\n", why);
  });
  const Exit status = end_as(profile.ending);
  return status == Exit::kDone && failed ? Exit::kFailed : status;
}

}  // namespace

Subcommand profile_command() { return subcommand(run_profile); }

}  // namespace gtune
