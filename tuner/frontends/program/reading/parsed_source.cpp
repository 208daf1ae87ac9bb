#include "tuner/frontends/program/reading/parsed_source.hpp"

#include <algorithm>
#include <mutex>
#include <regex>

#include "common/child.hpp"
#include "common/errors.hpp"
#include "common/files.hpp"
#include "common/parallel.hpp"
#include "tuner/frontends/source/kernels.hpp"

namespace gtune::program {
namespace {

using source::Cursor;

/// The places must count the bytes of the file as it is saved.
source::ParseRequest request_as_saved(const spec::SourceToParse& file) {
  return {file.file,
          read_or_empty(file.file),
          file.preamble,
          {file.includes.begin(), file.includes.end()},
          file.options};
}

/// These calls take a kernel's address, but do not launch it.
bool only_asks_about_kernel(const Cursor& node) {
  static const std::regex kQuestion{"cuda(Func[GS]et|Occupancy).*"};
  return node.kind() == CXCursor_CallExpr && std::regex_match(source::callee_of(node).name(), kQuestion);
}

/// Whether the word is in the code or a directive of any of the files.
bool is_mentioned(const std::string& name, const std::set<std::string>& files) {
  return std::ranges::any_of(files, [&](const std::string& file) {
    const std::string text = read_or_empty(file);
    const Scan words = scan(text);
    const auto has_name = [&](const std::vector<Word>& some) {
      return std::ranges::count(some, name, &Word::text) > 0;
    };
    return has_name(words.code) || std::ranges::any_of(words.directives, has_name, &Directive::words);
  });
}

}  // namespace

Place place_of(const source::Range& range) {
  return {resolved_path(range.file), range.begin, range.end, range.line};
}

ParsedSource::ParsedSource(const spec::SourceToParse& file, const std::vector<std::string>& wanted)
    : unit{request_as_saved(file)} {
  std::map<std::string, std::vector<Cursor>> instances;
  for (const std::string& name : wanted) instances[name];
  const auto note = [&](std::span<const Cursor> path) {
    const Cursor& node = path.back();
    if (const Cursor configuration = source::configuration_of(node); configuration.exists()) {
      const Cursor kernel = source::callee_of(node);
      launches.push_back({kernel.qualified_name(), node, configuration.arguments()});
      // Temporary objects put a node around the launch.
      const auto outer = std::find_if(path.rbegin() + 1, path.rend(),
                                      [](const Cursor& one) { return one.kind() != CXCursor_UnexposedExpr; });
      launches.back().is_statement =
          clang_isStatement(outer->kind()) != 0 && outer->kind() != CXCursor_ReturnStmt;
      instances[kernel.qualified_name()].push_back(kernel.definition());
    }
    if (node.kind() != CXCursor_DeclRefExpr || !source::is_kernel(source::target_of(node))) return;
    const auto is_launch = [](const Cursor& outer) { return source::configuration_of(outer).exists(); };
    if (std::ranges::none_of(path, is_launch) && std::ranges::none_of(path, only_asks_about_kernel))
      used_otherwise.insert(source::target_of(node).qualified_name());
  };
  for (const Cursor& function : unit.functions()) function.for_each_path(note);
  for (const Cursor& variable : unit.variables()) variable.for_each_path(note);
  for (const Cursor& kernel : source::kernels_of(unit)) {
    const auto own = instances.find(kernel.qualified_name());
    if (own == instances.end()) continue;
    std::erase_if(own->second, [](const Cursor& instance) { return !instance.exists(); });
    kernels.emplace(own->first, ParsedKernel{kernel, source::layout_of(unit, kernel, own->second)});
  }
}

Tunables find_tunables(const TunablesQuery& query) {
  Tunables found;
  for (const std::string& name : query.kernels) found.kernels.push_back({name});
  // The order of the sources must not depend on which of them is parsed first.
  const auto cores = static_cast<std::size_t>(usable_cores());
  for (std::size_t first = 0; first < query.sources.size(); first += cores) {
    std::vector<std::unique_ptr<ParsedSource>> parsed(std::min(cores, query.sources.size() - first));
    for_each_in_parallel(parsed.size(), cores, [&](std::size_t i) {
      parsed[i] = std::make_unique<ParsedSource>(query.sources[first + i], query.kernels);
    });
    for (const std::unique_ptr<ParsedSource>& source : parsed) {
      for (const std::string& file : source->unit.user_files()) found.files.insert(resolved_path(file));
      for (TunableKernel& kernel : found.kernels) read_kernel(*source, kernel);
      read_constants(*source, query, found.constants);
    }
  }
  for (TunableKernel& kernel : found.kernels) {
    if (kernel.obstacle.empty() && kernel.body.file.empty())
      kernel.obstacle = "no source of the build defines it";
    kernel.has_other_launches |= kernel.launches.empty();
  }
  for (const std::string& name : query.constants) {
    if (std::ranges::count(found.constants, name, &TunableConstant::name) > 0) continue;
    if (!is_mentioned(name, found.files))
      throw InputError{"--set names " + name + ", which the CUDA sources of the build do not use"};
    found.constants.push_back({name});
  }
  return found;
}

}  // namespace gtune::program
