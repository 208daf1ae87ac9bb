// A run's options as the column runs.options holds them.
#pragma once

#include <optional>
#include <string>

#include "db/records/run.hpp"

namespace gtune {

/// The value of --shard that finishes a sweep whose shards have been imported.
inline constexpr const char* kFinishShards = "finish";

/// JSON, or an empty string if every option has its default.
std::string to_column(const RunOptions& options);

/// Runs from before schema 5 have an empty column, so their options are recovered from their command. Throws
/// DamagedRow.
RunOptions options_from_column(const std::string& column, const std::string& command);

/// For a shard's command, the command that finishes its sweep, without `--db`.
std::optional<std::string> finishing_command(const std::string& command);

}  // namespace gtune
