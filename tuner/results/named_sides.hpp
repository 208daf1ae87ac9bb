#pragma once

#include "profiler/stored/sides.hpp"
#include "tuner/results/named_family.hpp"

namespace gtune {

/// Reads the sides that two arguments of `gtune compare` name: each is a run, a device or a file. Either both
/// are profiles, or both have winners of the family. Throws InputError.
ComparedSides read_sides(const std::array<std::string, 2>& names, const NamedFamily& family,
                         const std::filesystem::path& database);

}  // namespace gtune
