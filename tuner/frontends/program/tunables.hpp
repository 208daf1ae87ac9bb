// What can be tuned in a program's sources. gtune-draft finds it, because it has the compiler's view.
#pragma once

#include <set>

#include "tuner/frontends/spec/draft/draft_program.hpp"

namespace gtune::program {

/// Bytes of a file, which is named by its absolute path without symbolic links.
struct Place {
  std::string file;
  std::size_t begin = 0;
  std::size_t end = 0;
  unsigned line = 0;

  /// "file.cu:3", without the folder.
  [[nodiscard]] std::string label() const {
    return std::filesystem::path{file}.filename().string() + ":" + std::to_string(line);
  }
  auto operator<=>(const Place&) const = default;
};

/// A kernel's name without its namespaces.
inline std::string identifier_of(const std::string& kernel) { return kernel.substr(kernel.rfind(':') + 1); }

struct KernelParameter {
  std::string name;
  std::optional<Place> restrict_place;  ///< Set for a pointer that can take __restrict__.
  std::int64_t integer_bytes = 0;       ///< Zero unless it is an integer that the kernel reads.
  bool is_signed = false;
  bool is_modified = false;
};

/// A statement that is a launch with <<<...>>>.
struct LaunchStatement {
  Place whole;  ///< With its semicolon.
  Place grid;
  Place block;
  Place arguments_end;  ///< The closing parenthesis.

  auto operator<=>(const LaunchStatement&) const = default;
};

struct TunableKernel {
  std::string name;      ///< With its namespaces, and without template arguments.
  std::string obstacle;  ///< Why its code cannot be changed. If set, the members below are not.
  Place body;            ///< With its braces.
  Place name_place;
  /// What follows the first argument of its __launch_bounds__, if it has them.
  std::optional<Place> least_blocks_place;
  bool has_register_cap = false;
  std::vector<KernelParameter> parameters;
  std::set<Place> parameter_ends;  ///< Where each of its declarations can take another parameter.
  /// The loops to unroll. Each is the count of a `#pragma unroll`, or else empty and at the start of the
  /// loop.
  std::set<Place> loops;

  std::set<LaunchStatement> launches;
  bool has_other_launches = false;  ///< It may also be launched in a way that a patch cannot change.
  std::set<std::string>
      blocks;  ///< How the launches compute their block. Empty for one that is not constant.
  bool is_given_aliases = false;  ///< A launch passes one pointer twice.

  bool is_free_of_block_shape = false;
  bool may_coarsen = false;
  bool has_shared_memory = false;

  /// Whether all launches have the same block, whatever the input.
  [[nodiscard]] bool has_constant_block() const {
    return !has_other_launches && blocks.size() == 1 && !blocks.begin()->empty();
  }
};

/// A place that holds a constant's value plus `offset`, as the 255 in `(n + 255) / 256` does.
struct ConstantPlace {
  Place place;
  std::int64_t offset = 0;

  auto operator<=>(const ConstantPlace&) const = default;
};

/// A macro, a variable that never changes, or the equal literals of a launch.
struct TunableConstant {
  std::string name;
  std::string value;  ///< Empty for a macro that the sources do not define.
  /// Empty if the build defines it, or nothing does. A patch then defines it at the start of each source.
  std::set<ConstantPlace> places;
  std::set<std::string> kernels;  ///< Those whose launch or shared memory it reaches.
  /// Why a larger or a smaller value could be wrong for another input. Empty if nothing shows that.
  std::string why_not_larger;
  std::string why_not_smaller;
  bool shares_out_work = false;  ///< It is a side of a block, or the step of a loop.
};

struct Tunables {
  std::vector<TunableKernel> kernels;  ///< Those of the query, in its order.
  std::vector<TunableConstant> constants;
  std::set<std::string> files;  ///< The sources and the user's headers.
};

struct TunablesQuery {
  std::vector<spec::SourceToParse> sources;
  std::vector<std::string> kernels;
  std::vector<std::string> constants;  ///< The user's own, which need not reach a launch.
};

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Place, file, begin, end, line)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(KernelParameter, name, restrict_place, integer_bytes, is_signed,
                                   is_modified)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(LaunchStatement, whole, grid, block, arguments_end)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(TunableKernel, name, obstacle, body, name_place, least_blocks_place,
                                   has_register_cap, parameters, parameter_ends, loops, launches,
                                   has_other_launches, blocks, is_given_aliases, is_free_of_block_shape,
                                   may_coarsen, has_shared_memory)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ConstantPlace, place, offset)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(TunableConstant, name, value, places, kernels, why_not_larger,
                                   why_not_smaller, shares_out_work)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Tunables, kernels, constants, files)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(TunablesQuery, sources, kernels, constants)

constexpr const char* kTunablesFlag = "--tunables";

/// Only gtune-draft has this function. Throws InputError.
Tunables find_tunables(const TunablesQuery& query);

}  // namespace gtune::program
