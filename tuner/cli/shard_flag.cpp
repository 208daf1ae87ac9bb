#include "tuner/cli/shard_flag.hpp"

#include <cstdlib>

#include "tuner/cli/quantities.hpp"

namespace gtune {
namespace {

constexpr std::int64_t kMostShards = 1'000'000;

Shard shard_of_slurm() {
  const auto variable = [](const std::string& part) {
    const std::string name = "SLURM_ARRAY_TASK_" + part;
    const char* value = std::getenv(name.c_str());
    if (value == nullptr)
      throw InputError{"--shard slurm needs a job array, as from `sbatch --array=1-8`; " + name +
                       " is not set"};
    return parse_integer(name, value, 0, std::int64_t{1} << 32);
  };
  const std::int64_t id = variable("ID");
  const std::int64_t first = variable("MIN");
  const std::int64_t span = variable("MAX") - first;
  const std::int64_t count = variable("COUNT");
  const std::int64_t step = count > 1 ? span / (count - 1) : 1;
  if (count < 1 || step < 1 || step * (count - 1) != span || id < first || id > first + span ||
      (id - first) % step != 0)
    throw InputError{
        "--shard slurm needs an array with even steps; submit it whole again, and the finished tasks cost "
        "nothing"};
  return {(id - first) / step + 1, count};
}

}  // namespace

std::optional<Shard> parse_shard(const std::string& text) {
  if (text == kFinishShards) return std::nullopt;
  if (text == "slurm") return shard_of_slurm();
  const std::size_t slash = text.find('/');
  const auto number = as_integer(text.substr(0, slash));
  const auto count = slash == std::string::npos ? std::nullopt : as_integer(text.substr(slash + 1));
  if (!number || !count || *number < 1 || *number > *count || *count > kMostShards)
    throw InputError{"--shard cannot be '" + text + "'; it is I/N with I from 1 to N, slurm, or finish"};
  return Shard{*number, *count};
}

}  // namespace gtune
