#pragma once

#include <cstdint>
#include <optional>

#include "common/enum_names.hpp"

namespace gtune {

enum class Strategy : std::uint8_t { kAuto, kExhaustive, kRandom };
constexpr auto names_of(Strategy /*tag*/) { return names("auto", "exhaustive", "random"); }

/// The model holds a float for each candidate and each trial, and a proposal passes over them twice.
constexpr std::int64_t kMostCandidates = 1 << 15;
/// The most configurations of a spec that are listed. Each takes about a kilobyte.
constexpr std::int64_t kMostListed = 1 << 17;

/// What the kernel search may spend.
struct Budget {
  std::optional<std::int64_t> configs;  ///< For each workload.
  std::optional<double> seconds;        ///< For all workloads together.
};

}  // namespace gtune
