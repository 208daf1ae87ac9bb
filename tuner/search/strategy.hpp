#pragma once

#include <cstdint>
#include <optional>

#include "db/records/enum_names.hpp"

namespace gtune {

enum class Strategy : std::uint8_t { kAuto, kExhaustive, kRandom };
constexpr auto names_of(Strategy /*tag*/) { return names("auto", "exhaustive", "random"); }

/// What the kernel search may spend.
struct Budget {
  std::optional<std::int64_t> configs;  ///< For each workload.
  std::optional<double> seconds;        ///< For all workloads together.
};

}  // namespace gtune
