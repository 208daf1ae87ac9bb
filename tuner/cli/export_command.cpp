#include <fmt/format.h>

#include <algorithm>

#include "common/files.hpp"
#include "common/phrases.hpp"
#include "db/refutation.hpp"
#include "db/winners_file.hpp"
#include "tuner/cli/commands.hpp"
#include "tuner/cli/json_output.hpp"
#include "tuner/cli/quantities.hpp"
#include "tuner/cli/stored_winners.hpp"
#include "tuner/cli/table.hpp"
#include "tuner/export/csv.hpp"
#include "tuner/export/formats.hpp"
#include "tuner/export/header.hpp"
#include "tuner/export/packages.hpp"
#include "tuner/export/t4.hpp"
#include "tuner/frontends/spec/spec_family.hpp"
#include "tuner/sweep/winner_choice.hpp"

namespace gtune {
namespace {

enum class Format : std::uint8_t { kHeader, kLibrary, kMex, kPython, kCsv, kJson, kT4 };
constexpr auto names_of(Format /*tag*/) {
  return names("header", "library", "mex", "python", "csv", "json", "t4");
}

Format format_of(const Flags& flags) {
  if (flags.format) return parse_name<Format>("--format", *flags.format);
  if (flags.output->ends_with(".csv")) return Format::kCsv;
  return flags.output->ends_with(".json") ? Format::kJson : Format::kHeader;
}

struct Export {
  std::string text;
  std::size_t rows = 0;
};

[[noreturn]] void refuse_for_lack_of(std::string_view what, const Invocation& invocation) {
  const std::string family = invocation.family().name();
  throw InputError{fmt::format(
      "{} has no {} for {}; run `gtune sweep {}{}` first", invocation.database().string(), what, family,
      invocation.spec ? shell_quoted(invocation.spec->spec().file) : family, invocation.database_flag())};
}

std::vector<Winner> own_winners(const Invocation& invocation) {
  std::vector<Winner> winners = stored_winners(invocation);
  const auto imported =
      std::erase_if(winners, [](const Winner& winner) { return is_imported(winner.trial.workload); });
  if (imported > 0 && !invocation.spec)
    throw InputError{"imported results have no kernel to make a header for; export them as json, csv or t4"};
  return winners;
}

/// In every precision, whether it has a winner or not.
std::vector<SizeCheck> failures_of_defaults(const spec::SpecFamily& family,
                                            const std::vector<DeviceTrial>& failures) {
  std::vector<SizeCheck> checks;
  for (const auto& [device, failure] : failures) {
    if (is_on_gpu(failure) && shares_the_fault(family.defaults(), failure) &&
        family.standing_of(failure) == Standing::kCurrent)
      checks.push_back({family.defaults(), failure.workload, false});
  }
  return checks;
}

/// An outdated winner is unverified, but a build must not fail for that, so the defaults take its place.
TuningResults results_of_spec(const Invocation& invocation) {
  std::vector<Winner> winners = own_winners(invocation);
  spec::SpecFamily& family = *invocation.spec;
  std::erase_if(winners, [](const Winner& winner) { return !is_on_gpu(winner.trial); });
  const std::vector<DeviceTrial> failures = stored_failures(invocation);
  if (!winners.empty()) family.use_gpu(winners.front().device);

  const std::string source = family.spec().program.source.string();
  const std::size_t left_out = std::erase_if(winners, [&](const Winner& winner) {
    return !is_runnable(family, winner) || (!invocation.flags.keep_outdated && is_outdated(family, winner));
  });
  if (left_out > 0) {
    fmt::print(
        stderr,
        "Left out {} from before {}, a header or the spec changed. Sweep again, or give --keep-outdated.\n",
        counted(left_out, "winner"), source);
  }
  if (winners.empty())
    fmt::print(stderr, "No winner is verified for {} as it is now, so the export has the spec's defaults.\n",
               source);
  warn_of_outdated(family, winners);
  const auto is_old = [&](const Winner& winner) {
    return family.standing_of(winner.trial) == Standing::kUnknown;
  };
  if (const auto old = std::ranges::count_if(winners, is_old); old > 0) {
    fmt::print(stderr,
               "An earlier gtune stored {}, with fewer checks and no record of the launch or the flags; "
               "sweep again.\n",
               counted(old, "winner"));
  }
  return {std::move(winners), failures_of_defaults(family, failures)};
}

Export spec_header_of(const Invocation& invocation) {
  const auto [winners, checks] = results_of_spec(invocation);
  const spec::SpecFamily& family = *invocation.spec;
  const std::string& output = invocation.flags.output.value();
  ExportedHeader header = family.exported_header(
      winners, checks,
      output == "-" ? family.spec().name + "_tuned.h" : std::filesystem::path{output}.filename().string());
  for (const std::string& note : header.notes) fmt::print(stderr, "{}\n", note);
  return {std::move(header.text), winners.size()};
}

/// A Plan runs a winner at any size, so one that has failed anywhere is left out.
std::vector<Winner> winners_to_run(const Invocation& invocation) {
  std::vector<Winner> winners = own_winners(invocation);
  const Family& family = invocation.family();
  const auto unfit = std::erase_if(winners, [&](const Winner& winner) {
    return !is_runnable(family, winner) ||
           !std::ranges::all_of(winner.trial.verification.sizes, &SizeCheck::passed);
  });
  if (unfit > 0)
    fmt::print(stderr,
               "Left out {} that this gtune cannot run, or has seen fail; sweep those workloads again.\n",
               counted(unfit, "winner"));
  warn_of_outdated(family, winners);
  const auto on_gpu = [](const Winner& winner) { return winner.device.kind == DeviceKind::kGpu; };
  if (winners.empty()) {
    fmt::print(stderr,
               "No winner is stored for {0}, so the export has the default configuration. `gtune sweep "
               "{0}{1}` tunes it.\n",
               family.name(), invocation.database_flag());
  } else if (std::ranges::none_of(winners, on_gpu)) {
    fmt::print(stderr, "Only the CPU has been tuned, so the Plan runs the default kernel on any GPU.\n");
  }
  return winners;
}

std::vector<Winner> winners_to_store(const Invocation& invocation) {
  std::vector<Winner> winners = stored_winners(invocation);
  if (winners.empty()) refuse_for_lack_of("winners", invocation);
  // Imported results may have no size, and one winner without a size would make the whole file unreadable.
  for (Winner& winner : winners) {
    Workload& workload = winner.trial.workload;
    if (!workload.size.is_known()) workload.size = {1, 1};
  }
  return winners;
}

Export export_of(const Invocation& invocation, Format format) {
  if (format == Format::kHeader) {
    if (invocation.spec) return spec_header_of(invocation);
    const std::vector<Winner> winners = winners_to_run(invocation);
    return {tuned_header(invocation.family(), winners), winners.size()};
  }
  if (format == Format::kJson) {
    const std::vector<Winner> winners = winners_to_store(invocation);
    return {winners_to_json(winners), winners.size()};
  }
  auto trials = nothing_stored_yet(invocation)
                    ? std::vector<DeviceTrial>{}
                    : read_trials(invocation.database(), invocation.flags.family.value());
  for (const std::string& file : invocation.flags.earlier_dbs)
    std::ranges::move(read_trials(file, invocation.flags.family.value()), std::back_inserter(trials));
  if (trials.empty()) refuse_for_lack_of("trials", invocation);
  Export result{"", trials.size()};
  result.text = format == Format::kCsv ? trials_to_csv(trials) : trials_to_t4(trials, result.rows);
  return result;
}

const OutputFormat& output_format(Format format) {
  if (format == Format::kHeader) return kHeaderOutput;
  if (format == Format::kJson) return kWinnersOutput;
  return format == Format::kCsv ? kCsvOutput : kT4Output;
}

void check_destination(const Invocation& invocation, Format format, const std::string& output) {
  Flags::List sources = invocation.flags.earlier_dbs;
  sources.push_back(invocation.database());
  check_not_among(output, sources, "holds the results that are being read");
  if (invocation.spec) {
    const spec::Spec& spec = invocation.spec->spec();
    check_not_among(output, {spec.file, spec.program.source, spec.reference.value_or(spec.program).source},
                    "is the spec or its source");
    // The other formats must work after the source is gone.
    if (format == Format::kHeader) {
      const auto& files = invocation.spec->program_source().file().files();
      check_not_among(output, {files.begin(), files.end()}, "is a header that the kernel includes");
    }
  }
  check_replaceable(output, output_format(format));
}

void report(const Invocation& invocation, Format format, std::size_t rows, const std::string& next = "") {
  const std::string& output = invocation.flags.output.value();
  const char* what = format == Format::kCsv || format == Format::kT4 ? "trial" : "winner";
  fmt::print("{}", invocation.flags.json
                       ? export_json(output, name(format), rows)
                       : fmt::format("Wrote {} to {}.\n{}", counted(rows, what), output, next));
}

void export_winners_file(const Invocation& invocation) {
  const std::string& output = invocation.flags.output.value();
  std::vector<Winner> winners = winners_to_store(invocation);
  const UpdateLock lock{output};
  const auto [all, written, held_off] = updated_winners(std::move(winners), output, invocation);
  write_file_if_changed(output, winners_to_json(all));
  if (held_off > 0) {
    fmt::print(stderr,
               "Left out {}: {} has a better one, which an outdated, cold-cache, partial or energy winner "
               "does not replace. Export into another file to keep both.\n",
               counted(held_off, "winner"), output);
  }
  const std::size_t kept = all.size() - written - held_off;
  report(invocation, Format::kJson, written,
         kept == 0 ? ""
                   : fmt::format("Kept {} of other devices, workloads or families there.\n",
                                 counted(kept, "winner")));
}

void export_file(const Invocation& invocation, Format format) {
  const std::string& output = invocation.flags.output.value();
  check_destination(invocation, format, output);
  if (format == Format::kJson) return export_winners_file(invocation);
  const Export result = export_of(invocation, format);
  write_file_if_changed(output, result.text);
  report(invocation, format, result.rows);
}

void export_folder(const Invocation& invocation, Format format) {
  const Family& family = invocation.family();
  const std::string& output = invocation.flags.output.value();
  const TuningResults results =
      invocation.spec ? results_of_spec(invocation) : TuningResults{winners_to_run(invocation)};
  const std::vector<Winner>& winners = results.winners;
  const auto make = format == Format::kLibrary ? library_folder
                    : format == Format::kMex   ? mex_folder
                                               : python_folder;
  const Folder folder = make(family, results);
  for (const std::string& remark : write_folder(output, folder)) fmt::print(stderr, "{}\n", remark);
  if (format == Format::kLibrary) {
    return report(
        invocation, format, winners.size(),
        fmt::format("Next: cd {} && cmake -B build && cmake --build build -j\n", shell_quoted(output)));
  }
  if (format == Format::kPython)
    return report(
        invocation, format, winners.size(),
        fmt::format("Next: pip install {}\n", shell_quoted((std::filesystem::path{"."} / output).string())));
  for (const std::string& gap : gaps_for_matlab(winners)) fmt::print(stderr, "{}\n", gap);
  report(invocation, format, winners.size(),
         fmt::format("Next, in MATLAB or Octave, in that folder: gtune_build, and then {}_check\n",
                     family.name()));
}

}  // namespace

Exit run_export(const Invocation& invocation) {
  const Format format = format_of(invocation.flags);
  const std::string& output = invocation.flags.output.value();
  if (format == Format::kLibrary || format == Format::kMex || format == Format::kPython) {
    export_folder(invocation, format);
  } else if (output == "-") {
    fmt::print("{}", export_of(invocation, format).text);
  } else {
    export_file(invocation, format);
  }
  return Exit::kDone;
}

}  // namespace gtune
