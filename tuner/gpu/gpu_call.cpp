#include "tuner/gpu/gpu_call.hpp"

#include "tuner/gpu/cuda_check.hpp"
#include "tuner/measure/verification.hpp"

namespace gtune {
namespace {

enum class Touch : std::uint8_t { kRead, kWrite };

void touch_pages(RecyclingHost& host, const std::vector<std::span<std::byte>>& buffers, Touch touch) {
  constexpr std::size_t kPageBytes = 4096;
  for (const std::span<std::byte> buffer : buffers) {
    host.on_host("touching managed pages", buffer.size(), [&] {
      volatile std::byte* bytes = buffer.data();
      for (std::size_t at = 0; at < buffer.size(); at += kPageBytes) {
        const std::byte value = bytes[at];
        if (touch == Touch::kWrite) bytes[at] = value;
      }
    });
  }
}

}  // namespace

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

GpuCall::GpuCall(std::shared_ptr<runtime::CudaBackend> backend, RecyclingHost& host, const runtime::Job& job,
                 const runtime::Transfer& transfer, const CallerBuffers& buffers, std::int64_t batch)
    : backend_{std::move(backend)},
      host_{host},
      pipeline_{*backend_, host, job, transfer},
      buffers_{buffers},
      batch_{batch},
      managed_{transfer.mode == runtime::Mode::kManaged || transfer.mode == runtime::Mode::kPrefetched} {
  if (!job.in_place.empty() && buffers.items() < batch)
    throw CudaError{cudaErrorNotSupported,
                    "running a batch in place through fewer buffers than it has items"};
  check(pipeline_.allocate(), "allocating the pipeline");
}

cudaError_t GpuCall::enqueue(cudaStream_t stream) {
  for (std::int64_t done = 0; done < batch_; done += buffers_.items()) {
    GTUNE_TRY(pipeline_.enqueue(buffers_.pointers(), std::min(buffers_.items(), batch_ - done), stream));
  }
  return cudaSuccess;
}

void GpuCall::run() {
  if (managed_) touch_pages(host_, buffers_.inputs(), Touch::kWrite);
  check(pipeline_.run(buffers_.pointers(), batch_), "running");
  if (managed_) touch_pages(host_, buffers_.outputs(), Touch::kRead);
}

}  // namespace gtune
