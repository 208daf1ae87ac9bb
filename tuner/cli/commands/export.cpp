
#include <algorithm>

#include "common/files.hpp"
#include "common/phrases.hpp"
#include "db/winners_file.hpp"
#include "tuner/cli/commands.hpp"
#include "tuner/cli/output/json.hpp"
#include "tuner/export/formats.hpp"
#include "tuner/export/header.hpp"
#include "tuner/export/packages.hpp"
#include "tuner/results/stored_winners.hpp"

namespace gtune {
namespace {

struct ExportFlags : Syntax {
  ExportFlags()
      : Syntax{
            "export",
            "Write the winners as a header, a library, MEX files or a Python package, or the results as data",
            DatabaseUse::kSeveralOrExample} {}

  const FlagText& family = add_text(required({"family", "", "The family to export"}));
  const FlagText& output = add_text(required(
      {"-o,--output", "PATH", "A file, - for standard output, or a folder for library, mex and python"}));
  WinnerKindFlags kind{*this};
  CallFlags call{*this};
  const FlagList& precision = add_list({"--precision", "f32", "Compute a function's doubles in single"});
  const bool& keep_outdated =
      add_switch({"--keep-outdated", "", "Keep the winners from before an edit, unverified"});
  const FlagText& format =
      add_text({"--format", "F",
                "header, patch, library, mex, python, csv, json or t4 [by PATH's ending, else header]"});
};

enum class Format : std::uint8_t { kHeader, kPatch, kLibrary, kMex, kPython, kCsv, kJson, kT4 };
constexpr auto names_of(Format /*tag*/) {
  return names("header", "patch", "library", "mex", "python", "csv", "json", "t4");
}

Format format_of(const ExportFlags& flags) {
  if (flags.format) return parse_name<Format>("--format", *flags.format);
  if (flags.output->ends_with(".patch")) return Format::kPatch;
  if (flags.output->ends_with(".csv")) return Format::kCsv;
  return flags.output->ends_with(".json") ? Format::kJson : Format::kHeader;
}

const OutputFormat& output_format(Format format) {
  if (format == Format::kHeader) return kHeaderOutput;
  if (format == Format::kPatch) return kPatchOutput;
  if (format == Format::kJson) return kWinnersOutput;
  return format == Format::kCsv ? kCsvOutput : kT4Output;
}

class Exporter {
 public:
  Exporter(const Invocation& invocation, const ExportFlags& flags)
      : invocation_{invocation},
        source_{invocation.winner_source(flags.family, flags.kind.preferred())},
        format_{format_of(flags)},
        output_{flags.output.value()},
        keep_outdated_{flags.keep_outdated} {
    const std::optional<CallRequest> request = flags.call.request_for(source_.family, flags.precision);
    const bool is_code = format_ != Format::kCsv && format_ != Format::kJson && format_ != Format::kT4;
    if (request && is_code) {
      select_calls(source_, *request, print_note);
    } else if (!flags.precision.empty() || !flags.call.arguments.empty() || flags.call.output_count ||
               flags.call.strict_math) {
      throw InputError{
          "--arg, --nargout, --strict-math and --precision choose the code of a .m file's export"};
    }
  }

  void run() const {
    if (format_ == Format::kLibrary || format_ == Format::kMex || format_ == Format::kPython)
      return write_package();
    if (output_ == "-") return fmt::print("{}", contents().text);
    check_destination();
    if (format_ == Format::kJson) return update_winners_file();
    const Contents file = contents();
    write_file_if_changed(output_, file.text);
    report(file.rows, file.calls);
  }

 private:
  struct Contents {
    std::string text;
    std::size_t rows = 0;
    std::string calls;  ///< See `calls_in`.
  };

  [[nodiscard]] std::string sweep_line() const {
    return "gtune sweep " + source_.family.argument() + invocation_.database_flag();
  }

  [[nodiscard]] InputError lack_of(std::string_view what) const {
    return InputError{fmt::format("{} has no {} for {}; run `{}` first", invocation_.database().string(),
                                  what, source_.family.get().name(), sweep_line())};
  }

  [[nodiscard]] TuningResults results() const {
    return results_to_export(source_, keep_outdated_, sweep_line(), print_note);
  }

  /// Lines that list the calls of a function's export. Empty for another family.
  [[nodiscard]] std::string calls_in(const std::vector<Winner>& winners) const {
    const FunctionFamily* function = source_.family.function();
    return function != nullptr ? function->exported_calls(winners) : "";
  }

  [[nodiscard]] std::vector<Winner> winners_to_store() const {
    std::vector<Winner> winners = stored_winners(source_);
    if (winners.empty()) throw lack_of("winners");
    // Imported results may have no size, and one winner without a size would make the whole file unreadable.
    for (Winner& winner : winners) {
      Workload& workload = winner.trial.workload;
      if (!workload.size.is_known()) workload.size = {1, 1};
    }
    return winners;
  }

  [[nodiscard]] Contents header() const {
    const auto [winners, checks] = results();
    const UserFamily* user = source_.family.user.get();
    if (user == nullptr) return {tuned_header(source_.family.get(), winners), winners.size()};
    ExportedHeader exported =
        user->exported_header(winners, checks,
                              output_ == "-" ? own_name_of(*user) + "_tuned.h"
                                             : std::filesystem::path{output_}.filename().string());
    for (const std::string& note : exported.notes) print_note(note);
    return {std::move(exported.text), winners.size(), calls_in(winners)};
  }

  /// Without a change it is empty, which `patch` accepts.
  [[nodiscard]] Contents patch() const {
    const UserFamily* user = source_.family.user.get();
    if (user == nullptr)
      throw InputError{
          fmt::format("{} is a built-in family, which has no source of yours to patch; export a header",
                      source_.family.get().name())};
    const auto [winners, checks] = results();
    ExportedHeader exported = user->exported_patch(winners, checks);
    for (const std::string& note : exported.notes) print_note(note);
    if (exported.text.empty()) print_note("The source needs no change, so the patch is empty.");
    const std::size_t rows = exported.text.empty() ? 0 : 1;
    return {std::move(exported.text), rows};
  }

  [[nodiscard]] Contents contents() const {
    if (format_ == Format::kPatch) return patch();
    if (format_ == Format::kHeader) return header();
    if (format_ == Format::kJson) {
      const std::vector<Winner> winners = winners_to_store();
      return {winners_to_json(winners), winners.size()};
    }
    std::vector<DeviceTrial> trials;
    for (const std::filesystem::path& file : source_.files)
      std::ranges::move(read_trials(file, source_.family.name.value()), std::back_inserter(trials));
    if (trials.empty()) throw lack_of("trials");
    Contents table{"", trials.size()};
    table.text = format_ == Format::kCsv ? trials_to_csv(trials) : trials_to_t4(trials, table.rows);
    return table;
  }

  void check_destination() const {
    FlagList results = invocation_.databases;
    results.push_back(invocation_.database());
    check_not_among(output_, results, "holds the results that are being read");
    // An export needs no results, so the database may not exist yet.
    if (!is_stream(output_) && resolved_path(output_) == resolved_path(results.back()))
      throw InputError{output_ + " is where the results are stored; name another file"};
    if (const UserFamily* user = source_.family.user.get()) {
      const UserFile& file = user->user_file();
      check_not_among(output_, {file.path, file.source, file.reference_source},
                      "is the " + file.kind + " or its source");
      // The other formats must work after the source is gone.
      if (format_ == Format::kHeader || format_ == Format::kPatch) {
        const std::vector<std::filesystem::path> sources = user->source_files();
        check_not_among(output_, {sources.begin(), sources.end()},
                        file.kind == "function" ? "is a file that the function calls"
                                                : "is a header that the kernel includes");
      }
    }
    check_replaceable(output_, output_format(format_));
  }

  void report(std::size_t rows, const std::string& next = "") const {
    const char* what = format_ == Format::kCsv || format_ == Format::kT4 ? "trial" : "winner";
    fmt::print("{}", invocation_.json
                         ? text_of({{"output", output_}, {"format", format_}, {"rows", rows}})
                         : fmt::format("Wrote {} to {}.\n{}", counted(rows, what), output_, next));
  }

  void update_winners_file() const {
    std::vector<Winner> winners = winners_to_store();
    const UpdateLock lock{output_};
    const auto [all, written, held_off] = updated_winners(std::move(winners), output_, source_);
    write_file_if_changed(output_, winners_to_json(all));
    if (held_off > 0) {
      fmt::print(stderr,
                 "Left out {}: {} has a better one, which an outdated, cold-cache, partial or energy winner "
                 "does not replace. Export into another file to keep both.\n",
                 counted(held_off, "winner"), output_);
    }
    const std::size_t kept = all.size() - written - held_off;
    report(written, kept == 0 ? ""
                              : fmt::format("Kept {} of other devices, workloads or families there.\n",
                                            counted(kept, "winner")));
  }

  void write_package() const {
    const Family& family = source_.family.get();
    const TuningResults tuned = results();
    const auto make = format_ == Format::kLibrary ? library_folder
                      : format_ == Format::kMex   ? mex_folder
                                                  : python_folder;
    for (const std::string& remark : write_folder(output_, make(family, tuned))) print_note(remark);
    std::string next;
    if (format_ == Format::kLibrary) {
      next = fmt::format("Next: cd {} && cmake -B build && cmake --build build -j\n", shell_quoted(output_));
    } else if (format_ == Format::kPython) {
      next = fmt::format("Next: pip install {}\n", shell_quoted(std::filesystem::path{"."} / output_));
    } else {
      if (source_.family.function() == nullptr)
        for (const std::string& gap : gaps_for_matlab(tuned.winners)) print_note(gap);
      next = fmt::format("Next, in MATLAB or Octave, in that folder: gtune_build, and then {}_check\n",
                         source_.family.function() != nullptr ? own_name_of(family) : family.name());
    }
    report(tuned.winners.size(), calls_in(tuned.winners) + next);
  }

  const Invocation& invocation_;
  WinnerSource source_;
  Format format_;
  std::string output_;
  bool keep_outdated_;
};

Exit run_export(const Invocation& invocation, const ExportFlags& flags) {
  label_example(invocation);
  Exporter{invocation, flags}.run();
  return Exit::kDone;
}

}  // namespace

Subcommand export_command() { return subcommand(run_export); }

}  // namespace gtune
