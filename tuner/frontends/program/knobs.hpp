// The parameters that gtune derives from a program's sources and from a run of it.
#pragma once

#include "profiler/capture/survey/survey.hpp"
#include "tuner/frontends/program/tunables.hpp"

namespace gtune::program {

using Sides = std::array<std::int64_t, 3>;

enum class KnobKind : std::uint8_t { kConstant, kBlock, kCoarsen, kUnroll, kRegisters, kRestrict, kFixed };

struct Knob {
  std::string name;
  KnobKind kind = KnobKind::kConstant;
  std::size_t subject = 0;  ///< An index into the constants of the Tunables, or else into their kernels.
  Value as_written;
  std::vector<Value> values;  ///< The others, with the likeliest to help first.
  bool is_from_user = false;
};

/// The knobs that differ from the source as it is written, by name.
using Changes = Values;

/// A run's kernels, by their names in the source. The instances of a template count as one.
using KernelRuns = std::map<std::string, SurveyedKernel>;

// The values of the knobs that hold words.

/// As in "32x8".
std::string block_text(const Sides& block);
Sides block_of(const Value& value);

/// As in "x4", for a block that does the work of four along x.
struct Coarsening {
  std::size_t axis = 0;
  std::int64_t factor = 1;
};
Coarsening coarsening_of(const Value& value);

/// As in "cap32" for __maxnreg__(32), and "blocks2" for __launch_bounds__ with at least two blocks.
inline constexpr std::string_view kRegisterCap = "cap";
inline constexpr std::string_view kLeastBlocks = "blocks";

/// The arguments that never varied are fixed, and then also the grid and the block.
inline constexpr const char* kFixedArguments = "arguments";
inline constexpr const char* kFixedLaunch = "launch";

/// The indices of the integer parameters that had one value in every launch.
std::vector<std::size_t> fixed_parameters(const TunableKernel& kernel, const SurveyedKernel& run);

/// On a multiprocessor of any GPU.
inline std::int64_t most_resident_blocks(std::int64_t threads) {
  return std::min<std::int64_t>(2048 / threads, 32);
}
/// A kernel with more registers than this cannot be launched with 1024 threads.
constexpr int kRegistersForAnyBlock = 64;

/// Whether the knob changes the kernel. A constant that reaches no launch is taken to change every heavy one.
bool reaches(const Tunables& tunables, const Knob& knob, const std::string& kernel);

/// Whether the knob can change which threads use a word of shared memory, or when.
inline bool may_cause_races(const Knob& knob) {
  return knob.kind == KnobKind::kConstant || knob.kind == KnobKind::kCoarsen;
}

/// How many values the user has given with --set.
inline std::size_t count_own_values(const std::vector<Knob>& knobs) {
  std::size_t count = 0;
  for (const Knob& knob : knobs) count += knob.is_from_user ? knob.values.size() : 0;
  return count;
}

/// `own_values` are those of --set. `notes` gains what is not tried, and why.
std::vector<Knob> knobs_of(const Tunables& tunables, const KernelRuns& run,
                           const std::map<std::string, std::vector<std::string>>& own_values,
                           std::vector<std::string>& notes);

}  // namespace gtune::program
