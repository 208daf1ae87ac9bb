#include "tuner/frontends/program/sources.hpp"

#include <algorithm>

#include "common/files.hpp"

namespace gtune::program {
namespace {

std::vector<std::string> heavy_kernels_of(const KernelRuns& run) {
  constexpr double kLeastShare = 0.02;
  constexpr std::size_t kMostKernels = 6;
  std::multimap<double, std::string, std::greater<>> by_time;
  double total_us = 0;
  for (const auto& [name, kernel] : run) total_us += by_time.emplace(kernel.time_us, name)->first;
  std::vector<std::string> names;
  for (const auto& [time_us, name] : by_time) {
    if (names.size() < kMostKernels && time_us >= kLeastShare * total_us) names.push_back(name);
  }
  // Times vary, and a resumed search needs the same order.
  std::ranges::sort(names);
  return names;
}

/// Turns the copy's paths in the answer of gtune-draft into the project's.
void name_original_files(Json& answer, const ProjectCopy& copy) {
  if (answer.is_object() && answer.contains("file"))
    answer["file"] = copy.original_of(answer["file"].get<std::string>());
  if (!answer.is_structured()) return;
  for (Json& part : answer) name_original_files(part, copy);
}

/// A patch can change only the project's own files, and only one kernel's knob can have a loop.
void keep_editable(Sources& sources) {
  const auto is_foreign = [&](const Place& place) { return !sources.texts.contains(place.file); };
  std::set<Place> taken_loops;
  for (TunableKernel& kernel : sources.tunables.kernels) {
    if (kernel.obstacle.empty() && is_foreign(kernel.body))
      kernel.obstacle = "its source is outside the project, or is generated";
    std::erase_if(kernel.loops,
                  [&](const Place& loop) { return is_foreign(loop) || !taken_loops.insert(loop).second; });
    kernel.has_other_launches |=
        std::erase_if(kernel.launches, [&](const LaunchStatement& one) { return is_foreign(one.whole); }) >
            0 ||
        std::ranges::any_of(kernel.parameter_ends, is_foreign);
  }
  std::erase_if(sources.tunables.constants, [&](const TunableConstant& constant) {
    return std::ranges::any_of(constant.places, is_foreign, &ConstantPlace::place);
  });
}

}  // namespace

FileTexts Sources::with(const FileEdits& edits) const {
  FileTexts changed;
  for (const auto& [file, own] : edits) changed[file] = edited(texts.at(file), own);
  return changed;
}

Sources read_sources(const ProjectCopy& copy, const std::vector<spec::SourceToParse>& compiled,
                     const KernelRuns& run, const std::vector<std::string>& own_constants) {
  Json answer =
      spec::ask_draft_program(kTunablesFlag, TunablesQuery{compiled, heavy_kernels_of(run), own_constants});
  name_original_files(answer, copy);
  Sources sources{answer.get<Tunables>()};
  for (const std::string& file : sources.tunables.files) {
    const std::filesystem::path original = copy.original_of(file);
    // The build may have written or changed a file of the copy.
    if (std::string text = read_or_empty(file); !original.empty() && text == read_or_empty(original))
      sources.texts[original] = std::move(text);
  }
  for (const spec::SourceToParse& source : compiled) {
    if (const auto file = copy.original_of(resolved_path(source.file)); sources.texts.contains(file))
      sources.compiled.push_back(file);
  }
  keep_editable(sources);
  return sources;
}

}  // namespace gtune::program
