#pragma once

#include <cstdint>
#include <mutex>
#include <unordered_map>

#include "profiler/capture/inject/journal.hpp"
#include "profiler/capture/inject/round_trip_checks.hpp"

namespace gtune {

/// Finds out whether a large upload from pinned memory carries new data, or what its target was given last
/// time. It compares a few scattered pieces, so it takes a microsecond and misses small edits. Thread-safe.
class UploadChecks {
 public:
  explicit UploadChecks(Journal& journal);

  void before_copy(const CopyCall& copy);

 private:
  Journal& journal_;
  const std::uint32_t new_label_;
  const std::uint32_t repeated_label_;

  std::mutex mutex_;                                         ///< Guards the member below.
  std::unordered_map<std::uint64_t, std::uint64_t> hashes_;  ///< By target.
};

}  // namespace gtune
