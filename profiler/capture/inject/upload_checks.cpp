#include "profiler/capture/inject/upload_checks.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include "profiler/capture/inject/driver.hpp"

namespace gtune {
namespace {

UploadChecks::Pieces pieces_of(const CopyBuffer& buffer) {
  UploadChecks::Pieces pieces{};
  const RowLayout& layout = buffer.layout;
  for (std::size_t i = 0; i < pieces.size(); ++i) {
    const std::uint64_t at = layout.bytes() / pieces.size() * i;
    const std::uint64_t column = at % layout.row_bytes;
    const std::uint64_t address = buffer.address + at / layout.row_bytes * layout.pitch_bytes + column;
    // NOLINTNEXTLINE(performance-no-int-to-ptr): CUPTI hands over the program's pointer as a parameter word.
    std::memcpy(pieces[i].data(), reinterpret_cast<const void*>(address),
                std::min<std::uint64_t>(pieces[i].size(), layout.row_bytes - column));
  }
  return pieces;
}

/// Sparse data and masks look alike in a few pieces, so a match among those would prove nothing.
bool is_varied(UploadChecks::Pieces pieces) {
  constexpr std::ptrdiff_t kFewestValues = 10;
  std::ranges::sort(pieces);
  return std::ranges::unique(pieces).begin() - pieces.begin() >= kFewestValues;
}

bool are_nearly_equal(const UploadChecks::Pieces& first, const UploadChecks::Pieces& second) {
  std::size_t same = 0;
  for (std::size_t i = 0; i < first.size(); ++i) same += first[i] == second[i] ? 1 : 0;
  return 10 * same >= 9 * first.size();
}

}  // namespace

UploadChecks::UploadChecks(Journal& journal)
    : journal_{journal},
      new_label_{journal.label({Activity::kOverhead, std::string{kSamplingNewUploads}})},
      repeated_label_{journal.label({Activity::kOverhead, std::string{kSamplingRepeatedUploads}})},
      returned_label_{journal.label({Activity::kOverhead, std::string{kSamplingReturnedUploads}})},
      unrelated_label_{journal.label({Activity::kOverhead, std::string{kSamplingUnrelatedUploads}})} {}

bool UploadChecks::is_worth_checking(const CopyCall& copy) const {
  const RowLayout& layout = copy.source.layout;
  // A negative pitch or size would make the extent overflow.
  const bool is_sane = layout.rows < 1U << 30U && layout.pitch_bytes < 1U << 31U &&
                       layout.row_bytes < 1ULL << 48U &&
                       (layout.rows == 1 || layout.row_bytes <= layout.pitch_bytes);
  return is_sane && layout.bytes() > std::uint64_t{kSmallCopyBytes} && journal_.wants_now();
}

/// A call whose size is wrong must get its error from CUDA, and not a crash from the tracer.
void UploadChecks::before_copy(const CopyCall& copy) {
  if (!is_worth_checking(copy) || memory_kind_at(copy.source.address) != MemoryKind::kPinned ||
      !lies_in_one_allocation(copy.source.address, copy.source.layout.extent_bytes()))
    return;
  compare_with_last_upload(copy);
  compare_with_download(copy);
}

/// CUDA has read or written all of a pageable buffer by the time that even an asynchronous call returns.
void UploadChecks::after_copy(const CopyCall& copy) {
  constexpr std::size_t kMostDownloads = 16;
  if (!is_worth_checking(copy)) return;
  const MemoryKind source = memory_kind_at(copy.source.address);
  const MemoryKind target = memory_kind_at(copy.target.address);
  // The address of a variable on the GPU is that of its shadow on the host, so both ends look pageable.
  if (source == MemoryKind::kPageable && target == MemoryKind::kOther) compare_with_download(copy);
  if (source != MemoryKind::kOther || target != MemoryKind::kPageable) return;
  const std::scoped_lock lock{mutex_};
  if (downloads_.size() == kMostDownloads) downloads_.pop_front();
  downloads_.emplace_back(copy.target.layout.bytes(), pieces_of(copy.target));
}

void UploadChecks::compare_with_download(const CopyCall& upload) {
  const std::int64_t start_ns = journal_.now_ns();
  const std::scoped_lock lock{mutex_};
  const std::uint64_t bytes = upload.source.layout.bytes();
  if (std::ranges::none_of(downloads_, [&](const auto& download) { return download.first == bytes; })) return;
  const Pieces pieces = pieces_of(upload.source);
  const auto returned = std::ranges::find_if(downloads_, [&](const auto& download) {
    return download.first == bytes && are_nearly_equal(download.second, pieces);
  });
  const bool is_returned = returned != downloads_.end();
  if (is_returned && !is_varied(pieces)) return;
  if (is_returned) downloads_.erase(returned);
  journal_.add_since(start_ns, is_returned ? returned_label_ : unrelated_label_, upload.correlation);
}

void UploadChecks::compare_with_last_upload(const CopyCall& upload) {
  constexpr std::size_t kMostTargets = 1024;
  const std::int64_t start_ns = journal_.now_ns();
  const Pieces pieces = pieces_of(upload.source);
  const std::scoped_lock lock{mutex_};
  if (uploads_.size() == kMostTargets) uploads_.clear();
  const auto [last, is_first] = uploads_.try_emplace(upload.target.address, pieces);
  if (is_first) return;
  const bool is_repeated = std::exchange(last->second, pieces) == pieces;
  if (is_repeated && !is_varied(pieces)) return;
  journal_.add_since(start_ns, is_repeated ? repeated_label_ : new_label_, upload.correlation);
}

}  // namespace gtune
