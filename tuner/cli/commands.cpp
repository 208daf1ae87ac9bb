#include "tuner/cli/commands.hpp"

#include <fmt/format.h>

#include "common/child.hpp"
#include "common/errors.hpp"
#include "common/interrupt.hpp"
#include "db/location.hpp"
#include "tuner/cli/spec_setup.hpp"
#include "tuner/cli/table.hpp"

namespace gtune {
namespace {

Exit dispatch(const Invocation& invocation) {
  const std::string& command = invocation.flags.command;
  if (command == "sweep") return invocation.flags.dry_run ? run_dry_sweep(invocation) : run_sweep(invocation);
  if (command == "view" || command == "report") return run_viewer(invocation);
  if (invocation.flags.example) fmt::print(stderr, "{}\n", kExampleLabel);
  if (command == "best") return run_best(invocation);
  if (command == "profile") return run_profile(invocation);
  if (command == "compare") return run_compare(invocation);
  if (command == "check") return run_check(invocation);
  if (command == "explain") return run_explain(invocation);
  if (command == "export") return run_export(invocation);
  if (command == "init") return run_init(invocation);
  if (command == "import") return run_import(invocation);
  if (command == "replay") return run_replay(invocation);
  if (command == "apply")
    return invocation.flags.input == "-" ? run_apply_stream(invocation) : run_apply(invocation);
  return command == "list" ? run_list(invocation) : run_doctor(invocation);
}

Exit fail(Exit status, std::string_view message) {
  fmt::print(stderr, "gtune: {}\n", message);
  return status;
}

Exit run(const Families& families, const std::string& worker, int argc, const char* const* argv) try {
  std::optional<Flags> flags = parse_flags(argc, argv);
  if (!flags) return Exit::kDone;
  Invocation invocation{families, sibling_program(worker), std::move(*flags)};
  load_spec(invocation);
  const Exit status = dispatch(invocation);
  return std::fflush(stdout) == 0 ? status
                                  : fail(Exit::kFailed, "the result could not be written to standard output");
} catch (const InputError& error) {
  return fail(Exit::kBadInput, printable(error.what()));
} catch (const NoDeviceError& error) {
  return fail(Exit::kNoDevice, error.what());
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
