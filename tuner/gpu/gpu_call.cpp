#include "tuner/gpu/gpu_call.hpp"

#include "tuner/gpu/cuda_check.hpp"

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
