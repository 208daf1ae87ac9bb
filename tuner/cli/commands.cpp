#include "tuner/cli/commands.hpp"

#include "common/child.hpp"
#include "common/interrupt.hpp"
#include "db/location.hpp"
#include "tuner/cli/output/terminal.hpp"

namespace gtune {
namespace {

Exit fail(Exit status, std::string_view message) {
  fmt::print(stderr, "gtune: {}\n", message);
  return status;
}

Exit run(const Families& families, const std::string& worker, int argc, const char* const* argv) try {
  const std::vector<Subcommand> commands{
      sweep_command(),   tune_command(),    init_command(),    capture_command(), best_command(),
      explain_command(), profile_command(), compare_command(), check_command(),   view_command(),
      report_command(),  export_command(),  import_command(),  replay_command(),  apply_command(),
      list_command(),    doctor_command()};
  std::vector<Syntax*> syntaxes;
  for (const Subcommand& command : commands) syntaxes.push_back(command.syntax.get());
  CommonFlags common;
  const std::optional<std::size_t> named = parse_flags(syntaxes, common, argc, argv);
  if (!named) return Exit::kDone;
  const Exit status = commands[*named].run({std::move(common), families, Devices{sibling_program(worker)}});
  return std::fflush(stdout) == 0 ? status
                                  : fail(Exit::kFailed, "the result could not be written to standard output");
} catch (const InputErrors& errors) {
  for (const std::string& line : errors.lines) fail(Exit::kBadInput, printable(line));
  return Exit::kBadInput;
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

std::filesystem::path Invocation::database() const {
  if (example) return example_database();
  if (databases.empty()) return default_database();
  if (databases.back().empty()) throw InputError{"--db names no file"};
  return databases.back();
}

std::string Invocation::database_flag() const {
  if (example) return " --example";
  return databases.empty() ? "" : " --db " + shell_quoted(databases.back());
}

bool Invocation::has_no_results_yet() const {
  return databases.empty() && !std::filesystem::exists(database());
}

NamedFamily Invocation::family(const FlagText& name, Access access) const {
  return open_family(families, name, database(), access);
}

WinnerSource Invocation::winner_source(const FlagText& name, WinnerKind preferred) const {
  WinnerSource source{family(name), {databases.rbegin(), databases.rend()}, preferred};
  if (databases.empty() && !has_no_results_yet()) source.files = {database()};
  return source;
}

void print_note(const std::string& note) { fmt::print(stderr, "{}\n", note); }

void label_example(const Invocation& invocation) {
  if (invocation.example) print_note(kExampleLabel);
}

int run_command_line(const Families& families, const std::string& worker, int argc, const char* const* argv) {
  return static_cast<int>(run(families, worker, argc, argv));
}

}  // namespace gtune
