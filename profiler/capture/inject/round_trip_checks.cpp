#include "profiler/capture/inject/round_trip_checks.hpp"

#define XXH_INLINE_ALL  // The injected library must not depend on libxxhash.
#include <xxhash.h>

#include "profiler/capture/inject/driver.hpp"

namespace gtune {
namespace {

/// Every round trip is checked until that has taken this long. After that, checks get one part in this many
/// of the time.
constexpr std::int64_t kAllowanceNs = 10'000'000;
constexpr std::int64_t kTimeDivisor = 50;
constexpr std::size_t kMostRemembered = 4096;

std::uint64_t hash_of(const CopyBuffer& buffer) {
  std::uint64_t hash = 0;
  for (std::uint64_t row = 0; row < buffer.layout.rows; ++row) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr): CUPTI hands over the program's pointer as a parameter word.
    const auto* start = reinterpret_cast<const void*>(buffer.address + row * buffer.layout.pitch_bytes);
    hash = XXH3_64bits_withSeed(start, buffer.layout.row_bytes, hash);
  }
  return hash;
}

void bound_size(auto& table) {
  if (table.size() >= kMostRemembered) table.clear();
}

}  // namespace

RoundTripChecks::RoundTripChecks(Journal& journal)
    : journal_{journal},
      hashing_label_{journal.label({Activity::kOverhead, std::string{kHashingDownloads}})},
      unchanged_label_{journal.label({Activity::kOverhead, std::string{kHashingUnchangedUploads}})},
      edited_label_{journal.label({Activity::kOverhead, std::string{kHashingEditedUploads}})} {}

void RoundTripChecks::before_copy(const CopyCall& copy) {
  const CopyBuffer& source = copy.source;
  const std::scoped_lock lock{mutex_};
  const auto entry = downloads_.extract(source.address);
  if (!entry) return;
  unfinished_.erase(source.address);
  const Download& download = entry.mapped();
  if (!makes_up_most_of(source.layout.bytes(), download.layout.bytes()) ||
      source.layout.extent_bytes() > download.layout.extent_bytes() ||
      !is_quick_to_read(memory_kind_at(source.address))) {
    return;
  }
  const std::int64_t start_ns = journal_.now_ns();
  bound_size(uploaded_parts_);
  uploaded_parts_[download.layout.bytes()] = source.layout;
  if (!download.hash || download.hashed_layout != source.layout) return;

  const bool unchanged = hash_of(source) == *download.hash;
  bound_size(edited_);
  if (!unchanged) edited_.insert(source.address);
  charge(start_ns, unchanged ? unchanged_label_ : edited_label_, copy.correlation);
}

void RoundTripChecks::after_copy(const CopyCall& copy) {
  if (!copy.stream) after_wait(std::nullopt);
  const CopyBuffer& target = copy.target;
  if (target.layout.bytes() <= static_cast<std::uint64_t>(kPolledBytes)) return;
  const std::scoped_lock lock{mutex_};
  bound_size(downloads_);
  downloads_[target.address] = {.layout = target.layout};
  unfinished_.erase(target.address);
  if (!uploaded_parts_.contains(target.layout.bytes()) || edited_.contains(target.address) ||
      !can_afford_a_check()) {
    return;
  }
  const MemoryKind kind = memory_kind_at(target.address);
  if (!is_quick_to_read(kind)) return;
  // A download to pageable memory is over when its call returns, also that of an asynchronous call.
  if (kind == MemoryKind::kPageable || !copy.stream) return hash_download(target.address);
  bound_size(unfinished_);
  unfinished_[target.address] = *copy.stream;
}

/// A hash that comes too early reads as an edit, which is the safe mistake.
void RoundTripChecks::after_wait(std::optional<std::uint64_t> stream) {
  const std::scoped_lock lock{mutex_};
  for (auto download = unfinished_.begin(); download != unfinished_.end();) {
    if (stream && *stream != download->second) {
      ++download;
    } else {
      if (can_afford_a_check()) hash_download(download->first);
      download = unfinished_.erase(download);
    }
  }
}

void RoundTripChecks::forget_unfinished() {
  const std::scoped_lock lock{mutex_};
  unfinished_.clear();
}

bool RoundTripChecks::can_afford_a_check() const {
  const std::int64_t now_ns = journal_.now_ns();
  return journal_.wants(now_ns) && (spent_ns_ - kAllowanceNs) * kTimeDivisor < now_ns - first_check_ns_;
}

void RoundTripChecks::hash_download(std::uint64_t address) {
  const auto entry = downloads_.find(address);
  if (entry == downloads_.end()) return;
  Download& download = entry->second;
  const auto part = uploaded_parts_.find(download.layout.bytes());
  if (part == uploaded_parts_.end() || part->second.extent_bytes() > download.layout.extent_bytes()) return;
  const std::int64_t start_ns = journal_.now_ns();
  if (spent_ns_ == 0) first_check_ns_ = start_ns;
  download.hashed_layout = part->second;
  download.hash = hash_of({address, part->second});
  charge(start_ns, hashing_label_);
}

void RoundTripChecks::charge(std::int64_t start_ns, std::uint32_t label, std::uint32_t correlation) {
  journal_.add_since(start_ns, label, correlation);
  spent_ns_ += journal_.now_ns() - start_ns;
}

}  // namespace gtune
