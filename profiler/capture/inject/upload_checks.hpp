#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <mutex>
#include <unordered_map>

#include "profiler/capture/inject/journal.hpp"
#include "profiler/capture/inject/round_trip_checks.hpp"

namespace gtune {

/// Finds out what a large upload carries: what its target was given last time, what was recently downloaded,
/// or new data. It compares a few scattered pieces, so it takes a microsecond and misses small edits.
/// Thread-safe.
class UploadChecks {
 public:
  /// The count is a prime, so that the pieces do not all fall on one column of an image, such as its border.
  using Pieces = std::array<std::array<char, 16>, 37>;

  explicit UploadChecks(Journal& journal);

  void before_copy(const CopyCall& copy);
  /// Only for a call that succeeded.
  void after_copy(const CopyCall& copy);

 private:
  [[nodiscard]] bool is_worth_checking(const CopyCall& copy) const;
  void compare_with_download(const CopyCall& upload);
  void compare_with_last_upload(const CopyCall& upload);

  Journal& journal_;
  const std::uint32_t new_label_;
  const std::uint32_t repeated_label_;
  const std::uint32_t returned_label_;
  const std::uint32_t unrelated_label_;

  std::mutex mutex_;                                        ///< Guards the members below.
  std::unordered_map<std::uint64_t, Pieces> uploads_;       ///< By target.
  std::deque<std::pair<std::uint64_t, Pieces>> downloads_;  ///< The last few, with their bytes.
};

}  // namespace gtune
