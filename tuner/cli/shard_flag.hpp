#pragma once

#include <optional>
#include <string>

#include "tuner/sweep/shard.hpp"

namespace gtune {

inline constexpr const char* kFinishShards = "finish";

/// `I/N` or `slurm`; absent for kFinishShards. Throws InputError.
std::optional<Shard> parse_shard(const std::string& text);

/// For a shard's command line, the one that finishes its sweep, without `--db`.
std::optional<std::string> finishing_command(const std::string& line);

}  // namespace gtune
