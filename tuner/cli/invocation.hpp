#pragma once

#include "tuner/cli/flags.hpp"
#include "tuner/devices/devices.hpp"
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

}  // namespace gtune
