#include "tuner/cli/flags.hpp"

#include <CLI/CLI.hpp>

#include "common/errors.hpp"

namespace gtune {
namespace {

CLI::Option* add_value(CLI::App& command, const Flag& flag, bool& is_set) {
  return command.add_flag(flag.name, is_set, flag.help);
}

CLI::Option* add_value(CLI::App& command, const Flag& flag, FlagText& text) {
  const auto store = [&text](const std::string& given) { text = given; };
  return command.add_option_function<std::string>(flag.name, store, flag.help)->type_name(flag.placeholder);
}

CLI::Option* add_value(CLI::App& command, const Flag& flag, FlagList& values) {
  if (flag.is_verbatim) {
    const auto store = [&values](const std::string& given) { values.push_back(given); };
    return command.add_option_function<std::string>(flag.name, store, flag.help)
        ->type_name(flag.placeholder)
        ->trigger_on_parse();
  }
  CLI::Option* list = command.add_option(flag.name, values, flag.help);
  return list->get_positional() ? list : list->type_name(flag.placeholder)->allow_extra_args(false);
}

void add_command(CLI::App& app, Syntax& syntax, CommonFlags& common, FlagText& database) {
  CLI::App& command = *app.add_subcommand(syntax.name, syntax.help);
  const auto add = [&](const Flag& flag, auto& value) {
    CLI::Option* option = add_value(command, flag, value)->required(flag.is_required);
    if (flag.count != 0) option->expected(flag.count);
    if (!flag.excludes.empty()) option->excludes(flag.excludes);
    if (!flag.needs.empty()) option->needs(flag.needs);
  };
  const std::string where = " [$GTUNE_DB, else $XDG_DATA_HOME/gtune/results.db]";
  if (syntax.database == DatabaseUse::kSeveralOrExample) {
    add({"--db", "FILE", "The results; repeat it for several GPUs" + where}, common.databases);
  } else {
    add({"--db", "FILE", "The results" + where}, database);
  }
  add({"--json", "", "Print the result as JSON"}, common.json);
  if (syntax.database != DatabaseUse::kOwn)
    add({"--example", "", "Read the recording of an H100 that comes with gtune", "--db"}, common.example);
  for (auto& entry : syntax.flags) std::visit([&](auto& value) { add(entry.first, value); }, entry.second);
  if (syntax.program)
    command.footer("Name the program last: gtune " + syntax.name + " [OPTIONS] -- PROGRAM [ARGUMENTS...]");
}

}  // namespace

std::optional<std::size_t> parse_flags(const std::vector<Syntax*>& commands, CommonFlags& common, int argc,
                                       const char* const* argv) {
  CLI::App app{"Finds the fastest way to run GPU work end to end, copies included, and exports it.", "gtune"};
  app.set_version_flag("--version", "gtune " GTUNE_VERSION);
  app.require_subcommand(0, 1);
  FlagText database;
  for (Syntax* syntax : commands) add_command(app, *syntax, common, database);

  const auto first = std::ranges::find(commands, argc > 1 ? argv[1] : "", &Syntax::name);
  if (argc > 1 && argv[1][0] != '-' && first == commands.end())
    throw InputError{std::string{"there is no command '"} + argv[1] + "'; `gtune --help` lists them"};
  // A program's arguments are its own, so the parser never sees them.
  FlagList* const program = first != commands.end() && (*first)->program ? &*(*first)->program : nullptr;
  const char* const* const end = argv + argc;
  const char* const* const own_end = program != nullptr ? std::find(argv, end, std::string_view{"--"}) : end;
  if (own_end != end) program->assign(own_end + 1, end);
  try {
    app.parse(static_cast<int>(own_end - argv), argv);
  } catch (const CLI::Success& request) {
    app.exit(request);
    return {};
  } catch (const CLI::ParseError& error) {
    const bool may_be_program =
        dynamic_cast<const CLI::ExtrasError*>(&error) != nullptr && program != nullptr;
    throw InputError{error.what() + std::string{may_be_program ? "; the program comes after --" : ""}};
  }

  const auto named =
      std::ranges::find_if(commands, [&](const Syntax* syntax) { return app.got_subcommand(syntax->name); });
  if (named == commands.end())
    throw InputError{"name a command, as in `gtune sweep smooth`; `gtune --help` lists them"};
  if ((*named)->program && (*named)->program->empty())
    throw InputError{"name the program after --, as in `gtune " + (*named)->name + " -- ./app`"};
  if (database) common.databases = {*database};
  common.line = "gtune " + command_of_words({argv + 1, end});
  return static_cast<std::size_t>(named - commands.begin());
}

}  // namespace gtune
