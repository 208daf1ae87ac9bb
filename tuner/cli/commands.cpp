#include "tuner/cli/commands.hpp"

#include <fmt/format.h>

#include "common/child.hpp"
#include "common/interrupt.hpp"
#include "tuner/cli/output/table.hpp"

namespace gtune {
namespace {

Exit fail(Exit status, std::string_view message) {
  fmt::print(stderr, "gtune: {}\n", message);
  return status;
}

Exit run(const Families& families, const std::string& worker, int argc, const char* const* argv) try {
  const std::vector<Subcommand> commands{
      sweep_command(),   init_command(),   best_command(),  explain_command(), profile_command(),
      compare_command(), check_command(),  view_command(),  report_command(),  export_command(),
      import_command(),  replay_command(), apply_command(), list_command(),    doctor_command()};
  std::vector<Syntax> syntaxes;
  std::ranges::transform(commands, std::back_inserter(syntaxes), &Subcommand::syntax);
  CommonFlags common;
  const std::optional<std::size_t> named = parse_flags(syntaxes, common, argc, argv);
  if (!named) return Exit::kDone;
  const Exit status = commands[*named].run({std::move(common), families, Devices{sibling_program(worker)}});
  return std::fflush(stdout) == 0 ? status
                                  : fail(Exit::kFailed, "the result could not be written to standard output");
} catch (const InputError& error) {
  return fail(Exit::kBadInput, printable(error.what()));
} catch (const NoDeviceError& error) {
  return fail(Exit::kNoDevice, printable(error.what()));
} catch (const Interrupted&) {
  return fail(Exit::kInterrupted, "interrupted; finished trials are stored, and the same command resumes");
} catch (const std::exception& error) {
  return fail(Exit::kFailed, error.what());
}

}  // namespace

int run_command_line(const Families& families, const std::string& worker, int argc, const char* const* argv) {
  return static_cast<int>(run(families, worker, argc, argv));
}

}  // namespace gtune
