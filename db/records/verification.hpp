// What is known of a configuration's correctness, beyond the run that came before its timing.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "db/records/workload.hpp"

namespace gtune {

/// The user's headers that the compiler read, by their paths below the include folders.
struct HeaderList {
  std::vector<std::string> names;
  std::string hash;  ///< Of their code, without comments.

  bool operator==(const HeaderList&) const = default;
};

/// How one kernel configuration did at one size.
struct SizeCheck {
  Config kernel;
  Workload workload;
  bool passed = false;

  bool operator==(const SizeCheck&) const = default;
};

enum class CheckKind : std::uint8_t { kFurtherData, kOtherSizes, kMemcheck, kRacecheck };
constexpr auto names_of(CheckKind /*tag*/) {
  return names("further-data", "other-sizes", "memcheck", "racecheck");
}

struct Verification {
  HeaderList headers;
  /// The checks that were tried, each with the reason why it could not be completed. That is empty for a
  /// pass.
  std::map<CheckKind, std::string> checks;
  /// A winner also has those of the default configuration, on which an exported header falls back.
  std::vector<SizeCheck> sizes;
  std::string constraints_hash;  ///< Of the constraints within which those sizes were chosen.
  /// The parameters whose value a winner took from the spec's list, and not from --set.
  std::vector<std::string> listed;
  Config reference;  ///< The default configuration, if that gave a winner's right answer.
  /// Only in a winners file: the spec, from that file's folder. It tells specs of one name apart.
  std::string spec_file;

  bool operator==(const Verification&) const = default;
};

}  // namespace gtune
