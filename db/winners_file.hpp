#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "db/store.hpp"

namespace gtune {

inline constexpr std::uint64_t kMaxWinnersFileBytes = 64U << 20U;

/// The file of `export --format json`. Equal winners give equal text, whatever their order and ids.
std::string winners_to_json(const std::vector<Winner>& winners);

/// Absent if the file is something else, such as exported winners.
std::optional<Store> open_if_database(const std::filesystem::path& file);

/// Reads the winners of a database or of an exported JSON file, in the order of Store::winners. The format is
/// detected from the content, and any other format throws InputError. Winners from JSON have id 0, and their
/// machine's tag in place of a UUID if the file has the tag.
std::vector<Winner> read_winners(const std::filesystem::path& file, const std::optional<std::string>& family,
                                 WinnerKind preferred = {});

/// A database's trials in the order in which they were measured, or a JSON file's winners.
std::vector<DeviceTrial> read_trials(const std::filesystem::path& file, const std::string& family);

}  // namespace gtune
