#include "tuner/gpu/recycling_host.hpp"

#include "profiler/capture/tracer.hpp"
#include "tuner/measure/verification.hpp"

namespace gtune {

cudaError_t BlockPool::take(runtime::Allocation& owner, std::size_t bytes) {
  const Block* best = nullptr;
  for (const Block& block : blocks_) {
    const bool usable = block.memory.use_count() == 1 && block.bytes >= bytes;
    if (usable && (best == nullptr || block.bytes < best->bytes)) best = &block;
  }
  if (best != nullptr) {
    owner = best->memory;
    return cudaSuccess;
  }
  release_unused();
  GTUNE_TRY(allocate_(owner, bytes));
  blocks_.push_back({owner, bytes});
  return cudaSuccess;
}

void BlockPool::release_unused() {
  std::erase_if(blocks_, [](const Block& block) { return block.memory.use_count() == 1; });
}

cudaError_t RecyclingHost::gpu_memory(runtime::Allocation& owner, std::size_t bytes) {
  GTUNE_TRY(gpu_.take(owner, bytes));
  GTUNE_TRY(cudaMemset(owner.get(), static_cast<int>(kPoison), bytes));
  return cudaDeviceSynchronize();
}

cudaError_t RecyclingHost::pinned_memory(runtime::Allocation& owner, std::size_t bytes) {
  GTUNE_TRY(pinned_.take(owner, bytes));
  poison({owner.get(), bytes});
  return cudaSuccess;
}

void RecyclingHost::stage(runtime::CopyTeam& team, std::byte* to, const std::byte* from, std::size_t bytes) {
  on_host("staging copy", bytes, [&] { team.copy(to, from, bytes); });
}

void RecyclingHost::release_unused() {
  gpu_.release_unused();
  pinned_.release_unused();
}

std::int64_t RecyclingHost::now_ns() { return Tracer::now_ns(); }

}  // namespace gtune
