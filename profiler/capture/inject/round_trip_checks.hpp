#pragma once

#include <cstdint>
#include <map>
#include <mutex>
#include <optional>
#include <set>

#include "profiler/capture/inject/journal.hpp"

namespace gtune {

/// How the bytes of a copy lie in memory. A flat copy has one row.
struct RowLayout {
  std::uint64_t row_bytes = 0;
  std::uint64_t rows = 1;
  std::uint64_t pitch_bytes = 0;

  [[nodiscard]] std::uint64_t bytes() const { return row_bytes * rows; }
  [[nodiscard]] std::uint64_t extent_bytes() const { return (rows - 1) * pitch_bytes + row_bytes; }
  bool operator==(const RowLayout&) const = default;
};

struct CopyBuffer {
  std::uint64_t address = 0;
  RowLayout layout;
};

/// The arguments of a call that copies, in any direction.
struct CopyCall {
  std::uint32_t correlation = 0;
  CopyBuffer target;
  CopyBuffer source;
  std::optional<std::uint64_t> stream;  ///< Absent for a blocking call.
};

/// Finds out whether the host edits a buffer between its download and its upload, by hashing all of it at
/// both moments. It only reads, and only buffers of a size that has made such a round trip before. Hashing
/// takes longer than the copies do, so beyond a fixed allowance only a sample is checked. Thread-safe.
class RoundTripChecks {
 public:
  explicit RoundTripChecks(Journal& journal);

  void before_copy(const CopyCall& copy);
  /// Only for a call that succeeded and was not captured into a graph.
  void after_copy(const CopyCall& copy);
  /// The program has learnt that the work of `stream` is done, or with no stream, that any work may be.
  void after_wait(std::optional<std::uint64_t> stream);
  /// Call before the buffers of unfinished downloads may be freed, or written by a host function.
  void forget_unfinished();

 private:
  struct Download {
    RowLayout layout;
    RowLayout hashed_layout;
    std::optional<std::uint64_t> hash;
  };

  [[nodiscard]] bool can_afford_a_check() const;
  void hash_download(std::uint64_t address);
  void charge(std::int64_t start_ns, std::uint32_t label, std::uint32_t correlation = 0);

  Journal& journal_;
  const std::uint32_t hashing_label_;
  const std::uint32_t unchanged_label_;
  const std::uint32_t edited_label_;

  std::mutex mutex_;                                   ///< Guards the members below.
  std::map<std::uint64_t, Download> downloads_;        ///< By address. Any copy's target may be one.
  std::map<std::uint64_t, std::uint64_t> unfinished_;  ///< The streams of downloads to hash, by address.
  std::map<std::uint64_t, RowLayout> uploaded_parts_;  ///< What went back up, by the size of the download.
  std::set<std::uint64_t> edited_;                     ///< Addresses that need no further check.
  std::int64_t first_check_ns_ = 0;
  std::int64_t spent_ns_ = 0;
};

}  // namespace gtune
