#include "tuner/cli/flags.hpp"

#include <CLI/CLI.hpp>

#include "common/errors.hpp"

namespace gtune {
namespace {

CLI::Option* text(CLI::App* command, const std::string& name, Flags::Text& value, const std::string& type,
                  const std::string& help) {
  return command
      ->add_option_function<std::string>(
          name, [&value](const std::string& given) { value = given; }, help)
      ->type_name(type);
}

void list(CLI::App* command, const std::string& name, Flags::List& values, const std::string& type,
          const std::string& help) {
  command->add_option(name, values, help)->type_name(type)->allow_extra_args(false);
}

void add_device_flags(CLI::App* command, Flags& flags) {
  CLI::Option* gpu = text(command, "--gpu", flags.gpu, "N", "Use this GPU; never falls back to the CPU");
  command->add_flag("--cpu", flags.cpu, "Use the CPU")->excludes(gpu);
}

void add_axes_flag(CLI::App* command, Flags& flags) {
  text(command, "--axes", flags.axes, "hwc|nhw",
       "Whether an array with three axes is one picture with channels, or several images");
}

void add_sweep_flags(CLI::App* sweep, Flags& flags) {
  text(sweep, "family", flags.family, "", "A family from `gtune list`, or a spec file")->required();
  add_device_flags(sweep, flags);
  sweep->get_option("--gpu")->description(
      "Use this GPU, or all for one of each model; never falls back to the CPU");
  list(sweep, "--size", flags.sizes, "WxH,...", "Width first, or 720p, 1080p, 4k, 8k [1920x1080]");
  list(sweep, "--precision", flags.precisions, "P,...", "u8, f16, f32, f64 [all]");
  list(sweep, "--batch", flags.batches, "N,...", "Images in one call [1,4,16]");
  list(sweep, "--memory", flags.memory, "M,...",
       "device, pageable, staged, pinned, mapped, managed, prefetched [all]");
  list(sweep, "--set", flags.sets, "NAME=V,...",
       "Values for a setting or a parameter; see `gtune list FAMILY`");
  text(sweep, "--input", flags.input, "FILE", "Also verify on this image, and time on it");
  add_axes_flag(sweep, flags);
  text(sweep, "--objective", flags.objective, "O", "throughput, latency, kernel or energy [throughput]");
  text(sweep, "--max-error", flags.max_error, "E", "Against f64, over the largest input: 1e-3 or 0.1%");
  text(sweep, "--max-latency", flags.max_latency, "T", "For one call: 500us, 16ms");
  text(sweep, "--max-memory", flags.max_memory, "B", "On the GPU: 256MB, 2GiB; larger batches run in chunks");
  text(sweep, "--strategy", flags.strategy, "S", "auto, exhaustive or random [auto]");
  text(sweep, "--budget", flags.budget, "N|T",
       "Kernel configurations for each workload (200), or time for the kernel search (60s)");
  text(sweep, "--seed", flags.seed, "N", "For the test data and the search [1]");
  text(sweep, "--cache", flags.cache, "C", "L2 before each call: warm or cold [warm]");
  text(sweep, "--shard", flags.shard, "I/N",
       "Search one of N parts; or slurm, for this task's; or finish, once they are imported");
  text(sweep, "--timeout", flags.timeout, "T", "For one trial, beyond what its size explains [10s]");
  text(sweep, "--compile-timeout", flags.compile_timeout, "T", "For one compile [60s]");
  sweep->add_flag("--no-counters", flags.no_counters, "Read no hardware counters");
  sweep->add_flag("--fresh", flags.fresh, "Measure again what is stored");
  CLI::Option* dry_run = sweep->add_flag("--dry-run", flags.dry_run, "Count the space, and measure nothing")
                             ->excludes("--shard");
  text(sweep, "--arch", flags.arch, "sm_XX", "Also compile the space, and list registers and spills")
      ->needs(dry_run);
}

void add_findings_flags(CLI::App* command, Flags& flags) {
  CLI::Option* top = text(command, "--top", flags.top, "N", "Show this many findings [5]");
  command->add_flag("--all", flags.all, "Show every finding")->excludes(top);
  command->add_flag("--no-counters", flags.no_counters, "Judge without hardware counters");
}

void add_explain_flags(CLI::App* explain, Flags& flags) {
  text(explain, "subject", flags.subject, "", "A family, or the number of a run [the latest run]");
  text(explain, "--trial", flags.trial, "N", "Explain this trial");
  text(explain, "--against", flags.against, "N", "Say why one of the two trials beats the other");
  list(explain, "--size", flags.sizes, "WxH", "Choose the run's best trial of this size");
  list(explain, "--precision", flags.precisions, "P", "Of this precision");
  list(explain, "--batch", flags.batches, "N", "Of this batch");
  list(explain, "--memory", flags.memory, "M", "In this memory mode");
  list(explain, "--set", flags.sets, "NAME=V", "With this setting, variant or parameter");
  explain->add_flag("--baseline", flags.baseline, "Choose the untuned code");
  add_findings_flags(explain, flags);
}

void add_compare_flags(CLI::App* compare, Flags& flags) {
  compare->add_option("sides", flags.compared, "Two runs, GPUs or files")->expected(2)->required();
  text(compare, "--family", flags.family, "FAMILY", "Only this family's winners");
}

void add_check_flags(CLI::App* check, Flags& flags) {
  text(check, "family", flags.family, "", "Whose winners")->required();
  text(check, "--against", flags.against, "FILE", "From `gtune export --format json`")->required();
  text(check, "--fail-over", flags.fail_over, "P", "The slowdown that counts as a regression [5%]");
  text(check, "--input", flags.input, "FILE", "The image on which the sweep timed them, if it had one");
  add_axes_flag(check, flags);
  add_device_flags(check, flags);
}

void add_recorded_objective_flag(CLI::App* command, Flags& flags) {
  text(command, "--objective", flags.objective, "O",
       "What the best is chosen by: time, min:NAME or max:NAME [the file's objective]");
}

void add_winner_kind_flags(CLI::App* command, Flags& flags) {
  text(command, "--cache", flags.cache, "C", "cold prefers the winners of sweeps with --cache cold [warm]");
  text(command, "--objective", flags.objective, "O", "energy prefers the winners of sweeps for energy");
}

void add_view_flags(CLI::App* view, Flags& flags) {
  text(view, "subject", flags.subject, "", "A family, or the number of a run [the latest run]");
  text(view, "--page", flags.page, "NAME",
       "summary, transfers, space, roofline, timeline, scaling, trials or compare");
  text(view, "--screenshot", flags.screenshot, "FILE", "Save a PNG of the window and exit; needs no display");
  text(view, "--window", flags.window, "WxH",
       "The window's size [as it was last; for a screenshot 1280x800]");
  text(view, "--theme", flags.theme, "T", "system, light or dark [as it was last]");
}

void add_profile_flags(CLI::App* profile, Flags& flags) {
  profile->footer("Name the program last: gtune profile [OPTIONS] -- PROGRAM [ARGUMENTS...]");
  text(profile, "--skip", flags.skip, "T", "Leave out this much from the program's start: 2s, 500ms");
  text(profile, "--duration", flags.duration, "T", "Trace for this long; the program runs on");
  profile->add_flag("--serial", flags.serial,
                    "Run kernels one at a time, which times those of many brief blocks exactly");
  text(profile, "--trace", flags.trace, "FILE", "Write a timeline that Perfetto opens");
  text(profile, "-o,--output", flags.output, "FILE", "Write the report here");
  add_findings_flags(profile, flags);
  profile->add_flag("--counters", flags.counters, "Run it a second time, for its heaviest kernels' counters")
      ->excludes("--no-counters");
}

}  // namespace

std::optional<Flags> parse_flags(int argc, const char* const* argv) {
  Flags flags;
  CLI::App app{"Finds the fastest way to run GPU work, host memory to host memory, and exports it.", "gtune"};
  app.set_version_flag("--version", "gtune " GTUNE_VERSION);
  app.require_subcommand(0, 1);
  const auto command = [&](const std::string& name, const std::string& help) {
    CLI::App* added = app.add_subcommand(name, help)->callback([&flags, name] { flags.command = name; });
    const std::string where = " [$GTUNE_DB, else $XDG_DATA_HOME/gtune/results.db]";
    if (name == "export") {
      list(added, "--db", flags.earlier_dbs, "FILE", "The results; repeat it for several GPUs" + where);
    } else {
      text(added, "--db", flags.db, "FILE", "The results" + where);
    }
    added->add_flag("--json", flags.json, "Print the result as JSON");
    return added;
  };
  const auto reader = [&](const std::string& name, const std::string& help) {
    CLI::App* added = command(name, help);
    added->add_flag("--example", flags.example, "Read the recording of an H100 that comes with gtune")
        ->excludes("--db");
    return added;
  };

  add_sweep_flags(command("sweep", "Tune a family and store the winners"), flags);
  CLI::App* init = command("init", "Write a spec file for a kernel of your own");
  text(init, "source", flags.input, "", "The .cu file")->required();
  text(init, "--kernel", flags.kernel, "NAME", "Which of its kernels [the first]");
  list(init, "-I,--include", flags.includes, "DIR", "A folder with its headers; may be repeated");
  list(init, "-D,--define", flags.macros, "NAME[=V]", "A macro that it is built with; may be repeated");
  text(init, "--compile-commands", flags.compile_commands, "FILE",
       "Take its include folders and macros from this build");
  text(init, "-o,--output", flags.output, "FILE",
       "Where to; - for standard output [beside the source, as .toml]");
  CLI::App* best = reader("best", "Show the stored winners");
  text(best, "family", flags.family, "", "Only this family's");
  add_winner_kind_flags(best, flags);

  add_explain_flags(reader("explain", "Say what limits a run, what to change, and what that is worth"),
                    flags);
  add_profile_flags(command("profile", "Trace an unmodified program, and explain it"), flags);
  add_compare_flags(reader("compare", "Compare two runs or two GPUs, workload by workload"), flags);
  add_check_flags(command("check", "Measure committed winners afresh, and fail on a regression"), flags);

  add_view_flags(reader("view", "Open the viewer"), flags);
  CLI::App* report = reader("report", "Write the findings and plots as one HTML file");
  text(report, "subject", flags.subject, "", "A family, or the number of a run [each family's latest run]");
  text(report, "-o,--output", flags.output, "FILE", "Where to; - for standard output")->required();

  CLI::App* exporter =
      reader("export", "Write the winners as a header, a library or MEX files, or the results as data");
  text(exporter, "family", flags.family, "", "Whose results")->required();
  text(exporter, "-o,--output", flags.output, "PATH",
       "A file, - for standard output, or a folder for library, mex and python")
      ->required();
  add_winner_kind_flags(exporter, flags);
  exporter->add_flag("--keep-outdated", flags.keep_outdated,
                     "Keep a spec's winners from before an edit, unverified");
  text(exporter, "--format", flags.format, "F",
       "header, library, mex, python, csv, json or t4 [by PATH's ending, else header]");

  CLI::App* importer = command("import", "Merge other gtune databases, or store other tuners' results");
  importer
      ->add_option("files", flags.files,
                   "gtune databases; Kernel Tuner caches, or T4 or KTT results; gzipped or not")
      ->required();
  text(importer, "--family", flags.family, "NAME", "What to call the kernel [as the file does]");
  text(importer, "--card", flags.device_name, "NAME", "What to call the GPU [as the file does]");
  add_recorded_objective_flag(importer, flags);

  CLI::App* replay = command("replay", "Run the search over another tuner's recorded results");
  text(replay, "file", flags.input, "", "A Kernel Tuner cache, or T4 or KTT results; gzipped or not")
      ->required();
  text(replay, "--budget", flags.budget, "N", "Configurations to try; failures count [100]");
  text(replay, "--seed", flags.seed, "N", "For the search [1]");
  text(replay, "--strategy", flags.strategy, "S", "auto, exhaustive or random [auto]");
  add_recorded_objective_flag(replay, flags);

  CLI::App* apply = command("apply", "Run the winner, or the default, on an image or a stream of frames");
  text(apply, "family", flags.family, "", "What to run")->required();
  text(apply, "in", flags.input, "", "PNG, JPEG, PGM, BMP or .npy; - for raw frames on standard input")
      ->required();
  text(apply, "second", flags.second_input, "", "For a family with two inputs");
  text(apply, "-o,--output", flags.output, "OUT",
       "Images: .png, .pgm, .ppm or .npy. Numbers: .npy, .csv or - [-]. Raw frames: -");
  list(apply, "--size", flags.sizes, "WxH", "Of raw frames");
  list(apply, "--precision", flags.precisions, "P", "Of raw frames [u8]");
  list(apply, "--set", flags.sets, "NAME=V", "A setting, such as rounds=3");
  add_axes_flag(apply, flags);
  add_device_flags(apply, flags);

  text(command("list", "Show devices and families, or one family's parameters"), "family", flags.family, "",
       "Describe this one");
  text(command("doctor", "Check the GPU, the driver and the tools, and say how to fix them"), "--gpu",
       flags.gpu, "N", "Which GPU [0]");

  if (argc > 1 && argv[1][0] != '-' &&
      app.get_subcommands([&](const CLI::App* known) { return known->get_name() == argv[1]; }).empty()) {
    throw InputError{std::string{"there is no command '"} + argv[1] + "'; `gtune --help` lists them"};
  }
  // A program's arguments are its own, so the parser never sees them.
  const char* const* own_end = argv + argc;
  if (argc > 1 && std::string_view{argv[1]} == "profile") {
    own_end = std::find(argv, argv + argc, std::string_view{"--"});
    if (own_end != argv + argc) flags.program.assign(own_end + 1, argv + argc);
  }
  try {
    app.parse(static_cast<int>(own_end - argv), argv);
  } catch (const CLI::Success& request) {
    app.exit(request);
    return {};
  } catch (const CLI::ParseError& error) {
    const bool may_be_program = error.get_name() == "ExtrasError" && app.got_subcommand("profile");
    throw InputError{error.what() + std::string{may_be_program ? "; the program comes after --" : ""}};
  }
  if (!flags.earlier_dbs.empty()) {
    flags.db = flags.earlier_dbs.back();
    flags.earlier_dbs.pop_back();
  }
  if (flags.command == "profile" && flags.program.empty())
    throw InputError{"name the program after --, as in `gtune profile -- ./app`"};
  if (flags.command.empty())
    throw InputError{"name a command, as in `gtune sweep smooth`; `gtune --help` lists them"};
  flags.line = "gtune";
  for (int i = 1; i < argc; ++i) flags.line += " " + shell_quoted(argv[i]);
  return flags;
}

}  // namespace gtune
