// How a plan moves data, given the winner that it chose.
#pragma once

#include "kernels/runtime/nearness.hpp"
#include "kernels/runtime/transfer.hpp"

namespace gtune::runtime {

enum class Memory : std::uint8_t { kDevice, kPageable, kPinned, kManaged };

/// A winner, or the family's default, as it would run the plan's problem.
struct Option {
  int winner = -1;  ///< Its row in the table of winners; -1 for the default.
  Situation tuned;
  bool same_settings = false;
  Memory memory = Memory::kDevice;
  Transfer transfer;
  Job job;
};

struct Platform {
  bool shares_memory = false;  ///< The GPU shares its memory with the host, as on a Jetson.
  bool can_prefetch = false;
  int cores = 1;
};

/// If the GPU and the host share memory, a copy does not make the data faster to access.
constexpr Mode untuned_mode(const Platform& platform, Memory memory) {
  constexpr Mode kOverPcie[] = {Mode::kDevice, Mode::kStaged, Mode::kPinned, Mode::kPrefetched};
  constexpr Mode kShared[] = {Mode::kDevice, Mode::kPageable, Mode::kMapped, Mode::kManaged};
  return (platform.shares_memory ? kShared : kOverPcie)[static_cast<int>(memory)];
}

inline Transfer transfer_for(const Option& option, const Situation& here, const Platform& platform,
                             Memory memory, std::int64_t items) {
  // The largest size of a chunk that was not tuned, unless one item is larger.
  constexpr std::size_t kHostChunkBytes = std::size_t{8} << 20U;
  constexpr std::size_t kGpuChunkBytes = std::size_t{1} << 30U;

  Transfer transfer = option.transfer;
  const bool carries_over =
      memory == Memory::kDevice || !platform.shares_memory || option.tuned.gpu == here.gpu;
  const bool tuned = option.winner >= 0 && option.memory == memory && carries_over;
  if (tuned) {
    // Keeps the number of bytes in a chunk the same as when the winner was tuned.
    const double items_per_tuned_item = static_cast<double>(option.tuned.width * option.tuned.height) /
                                        static_cast<double>(here.width * here.height);
    transfer.chunk = std::llround(static_cast<double>(transfer.chunk) * items_per_tuned_item);
  } else {
    transfer = {untuned_mode(platform, memory), 0, 1, false, 4, 1};
  }
  const bool tuned_in_one_chunk = tuned && option.transfer.chunk >= option.tuned.batch;
  if (!tuned || (tuned_in_one_chunk && !copies(transfer.mode))) {
    const std::size_t bytes = copies(transfer.mode) ? kHostChunkBytes : kGpuChunkBytes;
    transfer.chunk =
        std::max(transfer.chunk, static_cast<std::int64_t>(bytes / caller_bytes_per_item(option.job)));
  }
  transfer.chunk = std::clamp<std::int64_t>(transfer.chunk, 1, items);
  // A winner that was tuned with one chunk had nothing to overlap, so its number of streams is not
  // meaningful.
  const bool can_overlap = transfer.mode == Mode::kStaged || transfer.mode == Mode::kPinned;
  if ((!tuned || tuned_in_one_chunk) && can_overlap && items > transfer.chunk) transfer.streams = 3;
  if (transfer.mode == Mode::kPrefetched && !platform.can_prefetch) transfer.mode = Mode::kManaged;
  transfer.threads = std::clamp(platform.cores, 1, transfer.threads);
  return transfer;
}

}  // namespace gtune::runtime
