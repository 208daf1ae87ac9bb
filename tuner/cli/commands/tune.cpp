#include "tuner/frontends/program/tune.hpp"

#include <ranges>
#include <regex>

#include "common/files.hpp"
#include "common/interrupt.hpp"
#include "common/units.hpp"
#include "tuner/cli/commands.hpp"
#include "tuner/cli/output/explanation.hpp"
#include "tuner/cli/output/json.hpp"
#include "tuner/cli/output/terminal.hpp"
#include "tuner/export/formats.hpp"
#include "tuner/frontends/program/build_commands.hpp"

namespace gtune {
namespace {

using program::FirstLook;
using program::PairedTimes;
using program::TuneReport;

constexpr std::size_t kFindingsBeforeTuning = 3;

struct TuneFlags : Syntax {
  TuneFlags() : Syntax{"tune", "Tune the kernels of an unmodified program, and write a patch"} {
    program.emplace();
  }

  const FlagText& build =
      add_text({"--build", "COMMAND", "The shell command that builds it [the Makefile or CMake build here]"});
  const FlagText& compile_commands =
      add_text({"--compile-commands", "FILE", "Build it as this compile_commands.json says", "--build"});
  const FlagText& check = add_text(
      {"--check", "COMMAND", "Your own test of a run, which gets the run's output [identical downloads]"});
  const FlagList& also = add_list({.name = "--also",
                                   .placeholder = "COMMAND",
                                   .help = "A further shell command to tune for; may be repeated",
                                   .is_verbatim = true});
  const FlagList& sets = add_list({.name = "--set",
                                   .placeholder = "NAME=V,...",
                                   .help = "Try these values of a macro or a constant; may be repeated",
                                   .is_verbatim = true});
  const FlagText& output = add_text({"-o,--output", "FILE", "Write the patch here [PROGRAM.patch]"});
  const FlagText& budget =
      add_text({"--budget", "N", "Build and run at most this many versions in the search [52]"});
  const FlagText& jobs =
      add_text({"-j,--jobs", "N", "Build and run this many at once [the cores, up to 16]"});
  const bool& fresh = add_switch({"--fresh", "", "Measure again what is stored"});
  const bool& no_counters =
      add_switch({"--no-counters", "", "Skip the two runs that read hardware counters for `explain`"});
};

std::map<std::string, std::vector<std::string>> own_values_in(const FlagList& sets) {
  // A value goes into the source, so it must be one number or one name.
  static const std::regex kAssignment{R"(([A-Za-z_]\w{0,200})=((-?[\w.]{1,60})(, ?-?[\w.]{1,60}){0,200}))"};
  std::map<std::string, std::vector<std::string>> values;
  for (const std::string& set : sets) {
    std::smatch parts;
    if (!std::regex_match(set, parts, kAssignment))
      throw InputError{fmt::format(
          "--set cannot be '{:.80}'; it is NAME=VALUE[,VALUE...], where a value is a number or a name", set)};
    std::ranges::copy(split_lists({parts[2]}), std::back_inserter(values[parts[1]]));
  }
  return values;
}

program::TuneRequest request_of(const Invocation& invocation, const TuneFlags& flags) {
  constexpr int kMostUsualJobs = 16;
  program::TuneRequest request{
      .command_line = invocation.line,
      .recipe = {.commands = {*flags.program}, .check = flags.check},
      .folders = {std::filesystem::current_path()},
      .own_values = own_values_in(flags.sets),
      .budget = flags.budget ? parse_integer("--budget", *flags.budget, 4, 100'000) : program::kDefaultBudget,
      .jobs = static_cast<std::size_t>(flags.jobs ? parse_integer("--jobs", *flags.jobs, 1, 256)
                                                  : std::min(usable_cores(), kMostUsualJobs)),
      .is_fresh = flags.fresh,
      .reads_counters = !flags.no_counters};
  for (const std::string& line : flags.also) request.recipe.commands.push_back({"sh", "-c", line});
  request.recipe.build = flags.build
                             ? *flags.build
                             : program::find_build_command(flags.compile_commands, flags.program->front());
  // The program's folder may be a link to another disk.
  if (const std::filesystem::path own = flags.program->front(); own.is_relative() && *own.begin() != "..")
    request.folders.push_back(resolved_path(std::filesystem::current_path() / own.parent_path()));
  if (flags.compile_commands) {
    request.folders.push_back(std::filesystem::absolute(*flags.compile_commands).parent_path());
    for (const spec::BuildCommand& command : spec::commands_of_build(*flags.compile_commands))
      request.folders.insert(request.folders.end(), {command.folder, command.file.parent_path()});
  }
  return request;
}

std::string first_look_text(const FirstLook& look) {
  if (look.is_mostly_kernels()) return "";
  Explanation shown = look.analysis.steady;
  // The rest names flags that only `profile` has.
  shown.findings.resize(std::min(shown.findings.size(), kFindingsBeforeTuning));
  shown.unjudged.clear();
  return paragraph("", fmt::format("Most of the time is not in kernels. They take {} of a traced run of {}, "
                                   "which is {}, so tuning "
                                   "them cannot save more. `gtune profile` finds:",
                                   format_time(look.kernel_us), format_time(look.wall_us),
                                   format_share(look.kernel_us / look.wall_us))) +
         findings_text(shown, kFindingsBeforeTuning) + "\n";
}

std::string apply_command(const program::Patch& patch, const std::string& file) {
  const std::string folder = std::filesystem::proximate(patch.folder);
  return fmt::format("patch -p1{} < {}", folder == "." ? "" : " -d " + shell_quoted(folder), file);
}

std::string fast_math_text(const program::FastMath& offer) {
  std::string error = "Its error could not be measured.";
  if (offer.error && offer.error->changed_share == 0) {
    error = "It changes no download of these runs.";
  } else if (offer.error) {
    error = fmt::format(
        "It changes {} of the downloaded bytes, {}.", format_share(offer.error->changed_share),
        offer.error->largest
            ? fmt::format("by at most {:.1e} of a download's largest value", *offer.error->largest)
            : "some by more than a rounding error");
  }
  return paragraph(
      "Fast math: ",
      fmt::format(
          "nvcc's --use_fast_math makes the kernels a further {:.2f}x faster, and is not in any patch. {}{}",
          offer.speedup, error, offer.passes ? "" : " The program or your check then fails."));
}

std::string patch_text(const program::Patch& patch) {
  constexpr std::size_t kMostKernels = 8;
  Table totals{"lrrrrrl", {"", "original", "±", "patched", "±", "speedup", "95% interval"}};
  for (const auto& [label, times] : {std::pair{"kernel time", patch.kernel}, {"wall time", patch.wall}}) {
    totals.add({label, format_time(times.original.median_us), uncertainty_text(times.original),
                format_time(times.changed.median_us), uncertainty_text(times.changed),
                fmt::format("{:.2f}x", times.speedup()),
                fmt::format("{:.2f} to {:.2f}", times.interval.low, times.interval.high)});
  }
  Table kernels{"lrrrr", {"kernel", "launches", "original", "patched", "speedup"}};
  for (const program::KernelSpeedup& kernel : patch.kernels | std::views::take(kMostKernels)) {
    kernels.add({kernel.name, std::to_string(kernel.launches), format_time(kernel.original_us),
                 format_time(kernel.patched_us),
                 fmt::format("{:.2f}x", kernel.original_us / kernel.patched_us)});
  }
  std::string text = totals.text() + "\n" + (patch.kernels.size() > 1 ? kernels.text() + "\n" : "") +
                     paragraph("Changes: ", to_text(patch.changes)) +
                     paragraph("Checked: ", fmt::to_string(fmt::join(patch.checks, " ")));
  for (const std::string& assumption : patch.assumptions) text += paragraph("Assumes: ", assumption);
  return text;
}

std::string report_text(const Invocation& invocation, const TuneReport& report, const std::string& file) {
  std::string text =
      fmt::format("{} on {}: {} failed, and {} were stored already.\n\n", counted(report.trials, "trial"),
                  report.gpu.name, report.failed, report.reused);
  text += report.patch ? patch_text(*report.patch) : paragraph("No patch is written. ", report.why_no_patch);
  if (report.fast_math) text += fast_math_text(*report.fast_math);
  for (const std::string& note : report.notes) text += paragraph("Note: ", note);
  if (report.patch)
    text += fmt::format("\nWrote {}. Apply it with: {}\n", printable(file),
                        printable(apply_command(*report.patch, shell_quoted(file))));
  return text + fmt::format("`gtune explain {}{}` and `gtune view` show the trials.\n", report.family,
                            invocation.database_flag());
}

Json times_json(const PairedTimes& times) {
  const auto of = [](const Timing& timing) {
    return Json{{"median_us", timing.median_us},
                {"low_us", timing.low_us},
                {"high_us", timing.high_us},
                {"samples_us", timing.samples_us}};
  };
  return {{"original", of(times.original)},
          {"patched", of(times.changed)},
          {"speedup", times.speedup()},
          {"speedup_low", times.interval.low},
          {"speedup_high", times.interval.high}};
}

Json report_json(const TuneReport& report, const std::string& file) {
  const FirstLook& look = report.first_look;
  Json profile = explanation_json(look.analysis.steady, kFindingsBeforeTuning);
  profile.update({{"run", look.run}, {"wall_us", look.wall_us}, {"kernel_us", look.kernel_us}});
  Json json{{"run", report.run},       {"family", report.family}, {"device", report.gpu},
            {"profile", profile},      {"trials", report.trials}, {"failed", report.failed},
            {"reused", report.reused}, {"notes", report.notes},   {"patch", nullptr},
            {"fast_math", nullptr}};
  if (const auto& patch = report.patch) {
    json["patch"] = {{"file", file},
                     {"folder", patch->folder.string()},
                     {"changes", patch->changes},
                     {"kernel_time", times_json(patch->kernel)},
                     {"wall_time", times_json(patch->wall)},
                     {"checks", patch->checks},
                     {"assumptions", patch->assumptions}};
    for (const program::KernelSpeedup& kernel : patch->kernels)
      json["patch"]["kernels"].push_back({{"name", kernel.name},
                                          {"launches", kernel.launches},
                                          {"original_us", kernel.original_us},
                                          {"patched_us", kernel.patched_us}});
  } else {
    json["reason"] = report.why_no_patch;
  }
  if (const auto& offer = report.fast_math) {
    json["fast_math"] = {{"speedup", offer->speedup},
                         {"passes", offer->passes},
                         {"changed_share", offer->error ? Json(offer->error->changed_share) : Json{}},
                         {"largest_error", offer->error ? offer->error->largest : std::nullopt}};
  }
  return json;
}

Exit run_tune(const Invocation& invocation, const TuneFlags& flags) {
  const program::TuneRequest request = request_of(invocation, flags);
  const std::string file = flags.output.value_or(program::program_name(*flags.program) + ".patch");
  if (file == "-") throw InputError{"-o needs a file: standard output has the report"};
  check_replaceable(file, kPatchOutput);
  spec::require_draft_program();
  static_cast<void>(invocation.devices.gpus());
  Store store = Store::open_for_writing(invocation.database());
  fmt::print(
      stderr, "{}",
      paragraph("", fmt::format("Your program will be built and run many times: about {} builds and {} runs, "
                                "up to {} at once, and some with wrong "
                                "results. They happen in copies of this folder, so whatever it writes "
                                "elsewhere is overwritten. Ctrl-C stops, and "
                                "the same command resumes.",
                                request.budget, (request.budget + 28) * std::ssize(request.recipe.commands),
                                request.jobs)));
  if (std::filesystem::is_fifo("/dev/stdin"))
    print_note("The program cannot read from a pipe here. If it needs input, give it with < FILE.");
  // The copies must be removed, and the trials killed, also when the terminal closes.
  catch_interrupts({SIGHUP, SIGQUIT, SIGPIPE});
  TuneReport report;
  {
    const std::unique_ptr<Progress> progress = make_progress_bar();
    const auto show = [&](const FirstLook& look) {
      fmt::print(invocation.json ? stderr : stdout, "{}", first_look_text(look));
      static_cast<void>(std::fflush(stdout));
    };
    report = program::tune_program(request, invocation.devices, store, {*progress, print_note, show});
  }
  if (!report.patch && holds_content(file))
    report.notes.push_back(file + " is from an earlier run, and is left as it was.");
  if (const auto& patch = report.patch) {
    std::string head = fmt::format("{}{} on {}: {}.\nApply it with: {}\n", kTunedPatchOpening,
                                   printable(command_of_words(*flags.program)), report.gpu.name,
                                   to_text(patch->changes), printable(apply_command(*patch, "THIS_FILE")));
    for (const std::string& assumption : patch->assumptions) head += "Assumes: " + assumption + "\n";
    write_file_atomically(file, head + "\n" + patch->diff);
  }
  fmt::print("{}",
             invocation.json ? text_of(report_json(report, file)) : report_text(invocation, report, file));
  return Exit::kDone;
}

}  // namespace

Subcommand tune_command() { return subcommand(run_tune); }

}  // namespace gtune
