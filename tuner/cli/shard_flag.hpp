#pragma once

#include <optional>
#include <string>

#include "db/run_options.hpp"
#include "tuner/sweep/shard.hpp"

namespace gtune {

/// `I/N` or `slurm`; absent for kFinishShards. Throws InputError.
std::optional<Shard> parse_shard(const std::string& text);

}  // namespace gtune
