// The commands, and what each of them starts from.
#pragma once

#include <fmt/format.h>

#include "tuner/cli/flag_groups.hpp"
#include "tuner/results/stored_winners.hpp"

namespace gtune {

enum class Exit : std::uint8_t {
  kDone = 0,
  kFailed = 1,
  kBadInput = 2,
  kNoDevice = 3,
  kRegression = 4,
  kInterrupted = 130
};

/// What every command starts from.
struct Invocation : CommonFlags {
  Families families;  ///< The built-in ones.
  Devices devices;

  /// The last --db, or the default.
  [[nodiscard]] std::filesystem::path database() const;
  /// " --db FILE" or " --example" if that was given, for a command that is suggested to the user.
  [[nodiscard]] std::string database_flag() const;
  /// Having no results yet is no mistake, but naming a file that is not there is one.
  [[nodiscard]] bool has_no_results_yet() const;

  /// Throws InputError.
  [[nodiscard]] NamedFamily family(const FlagText& name, Access access = Access::kReading) const;
  /// Every --db, the last one first.
  [[nodiscard]] WinnerSource winner_source(const FlagText& name, WinnerKind preferred = {}) const;
};

/// Prints a line on standard error.
void print_note(const std::string& note);

/// Says that the results are a recording, if --example was given.
void label_example(const Invocation& invocation);

struct Subcommand {
  std::shared_ptr<Syntax> syntax;
  std::function<Exit(const Invocation&)> run;
};

template <std::derived_from<Syntax> Options>
Subcommand subcommand(Exit (*run)(const Invocation&, const Options&)) {
  const auto options = std::make_shared<Options>();
  return {options, [run, options](const Invocation& invocation) { return run(invocation, *options); }};
}

Subcommand sweep_command();
Subcommand tune_command();
Subcommand init_command();
Subcommand capture_command();
Subcommand best_command();
Subcommand explain_command();
Subcommand profile_command();
Subcommand compare_command();
Subcommand check_command();
Subcommand view_command();
Subcommand report_command();
Subcommand export_command();
Subcommand import_command();
Subcommand replay_command();
Subcommand apply_command();
Subcommand list_command();
Subcommand doctor_command();

/// The whole program. `worker` names the program beside it that holds the same families.
int run_command_line(const Families& families, const std::string& worker, int argc, const char* const* argv);

}  // namespace gtune
