#include "profiler/capture/inject/upload_checks.hpp"

#define XXH_INLINE_ALL  // The injected library must not depend on libxxhash.
#include <xxhash.h>

#include <array>
#include <cstring>
#include <utility>

#include "profiler/capture/inject/driver.hpp"

namespace gtune {
namespace {

std::uint64_t hash_of_pieces(const CopyBuffer& buffer) {
  // The count is a prime, so that the pieces do not all fall on one column of an image, such as its border.
  constexpr std::uint64_t kPieces = 37;
  std::array<std::array<char, 16>, kPieces> pieces{};
  const RowLayout& layout = buffer.layout;
  for (std::uint64_t i = 0; i < kPieces; ++i) {
    const std::uint64_t at = layout.bytes() / kPieces * i;
    const std::uint64_t column = at % layout.row_bytes;
    const std::uint64_t address = buffer.address + at / layout.row_bytes * layout.pitch_bytes + column;
    // NOLINTNEXTLINE(performance-no-int-to-ptr): CUPTI hands over the program's pointer as a parameter word.
    std::memcpy(pieces[i].data(), reinterpret_cast<const void*>(address),
                std::min<std::uint64_t>(pieces[i].size(), layout.row_bytes - column));
  }
  return XXH3_64bits_withSeed(pieces.data(), sizeof pieces, layout.bytes());
}

}  // namespace

UploadChecks::UploadChecks(Journal& journal)
    : journal_{journal},
      new_label_{journal.label({Activity::kOverhead, std::string{kSamplingNewUploads}})},
      repeated_label_{journal.label({Activity::kOverhead, std::string{kSamplingRepeatedUploads}})} {}

void UploadChecks::before_copy(const CopyCall& copy) {
  constexpr std::size_t kMostTargets = 4096;
  const CopyBuffer& source = copy.source;
  if (source.layout.bytes() <= std::uint64_t{kSmallCopyBytes} || !journal_.wants_now()) return;
  const std::int64_t start_ns = journal_.now_ns();
  // A call whose size is wrong must get its error from CUDA, and not a crash from the tracer.
  if (memory_kind_at(source.address) != MemoryKind::kPinned ||
      !lies_in_one_allocation(source.address, source.layout.extent_bytes()))
    return;
  const std::uint64_t hash = hash_of_pieces(source);
  const std::scoped_lock lock{mutex_};
  if (hashes_.size() == kMostTargets) hashes_.clear();
  const auto [last, is_first] = hashes_.try_emplace(copy.target.address, hash);
  if (is_first) return;
  journal_.add_since(start_ns, std::exchange(last->second, hash) == hash ? repeated_label_ : new_label_,
                     copy.correlation);
}

}  // namespace gtune
