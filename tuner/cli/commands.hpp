#pragma once

#include "tuner/cli/invocation.hpp"

namespace gtune {

struct Subcommand {
  Syntax syntax;
  std::function<Exit(const Invocation&)> run;
};

/// `Options` holds one command's values, and its `syntax()` binds them to flags.
template <class Options>
Subcommand subcommand(Exit (*run)(const Invocation&, const Options&)) {
  const auto options = std::make_shared<Options>();
  return {options->syntax(),
          [run, options](const Invocation& invocation) { return run(invocation, *options); }};
}

Subcommand sweep_command();
Subcommand init_command();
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
