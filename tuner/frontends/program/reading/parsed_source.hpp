// One source of a program, with what the readers of its kernels and of its constants both need.
#pragma once

#include "tuner/frontends/program/tunables.hpp"
#include "tuner/frontends/source/origins.hpp"
#include "tuner/frontends/source/thread_layout.hpp"

namespace gtune::program {

struct ParsedLaunch {
  std::string kernel;
  source::Cursor call;
  std::vector<source::Cursor> configuration;  ///< The grid, the block, the shared memory and the stream.
  bool is_statement = false;
};

struct ParsedKernel {
  source::Cursor definition;
  source::ThreadLayout layout;
};

struct ParsedSource {
  /// Throws InputError.
  ParsedSource(const spec::SourceToParse& file, const std::vector<std::string>& wanted);

  source::TranslationUnit unit;
  source::OriginFinder origins{unit};
  std::vector<ParsedLaunch> launches;                ///< Of all kernels.
  std::multimap<std::string, ParsedKernel> kernels;  ///< The wanted ones, and any that are launched.
  std::set<std::string> used_otherwise;              ///< The kernels whose address is taken for a launch.
};

Place place_of(const source::Range& range);

/// Adds what this source shows of the kernel, which is `kernel.name`.
void read_kernel(const ParsedSource& source, TunableKernel& kernel);

/// Adds the constants that reach the launch or the shared memory of any of the query's kernels, and the
/// query's own.
void read_constants(const ParsedSource& source, const TunablesQuery& query,
                    std::vector<TunableConstant>& constants);

}  // namespace gtune::program
