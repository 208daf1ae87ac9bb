#include "tuner/cli/invocation.hpp"

#include <fmt/core.h>

#include "db/location.hpp"

namespace gtune {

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

}  // namespace gtune
