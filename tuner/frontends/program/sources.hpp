// A program's sources as the user has them, and what can be tuned in them.
#pragma once

#include "common/unified_diff.hpp"
#include "tuner/frontends/program/knobs.hpp"
#include "tuner/frontends/program/project_copy.hpp"

namespace gtune::program {

using FileTexts = std::map<std::filesystem::path, std::string>;
using FileEdits = std::map<std::filesystem::path, TextEdits>;

struct Sources {
  Tunables tunables;
  FileTexts texts;                              ///< Of the files that may be edited.
  std::vector<std::filesystem::path> compiled;  ///< The files that nvcc is given.

  /// The whole text of each edited file.
  [[nodiscard]] FileTexts with(const FileEdits& edits) const;
};

/// Takes the kernels that make up most of the time in `run`. `compiled` are files of `copy`, and the result
/// names those of the project. Throws InputError.
Sources read_sources(const ProjectCopy& copy, const std::vector<spec::SourceToParse>& compiled,
                     const KernelRuns& run, const std::vector<std::string>& own_constants);

}  // namespace gtune::program
