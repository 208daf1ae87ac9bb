// Owners of the CUDA runtime's handles.
#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>
#include <memory>

/// Returns from the enclosing function if a CUDA call fails.
#define GTUNE_TRY(call)                                   \
  do {                                                    \
    const cudaError_t gtune_status = (call);              \
    if (gtune_status != cudaSuccess) return gtune_status; \
  } while (false)

namespace gtune::runtime {

/// Errors are ignored: a release fails only if the context is lost or the process is ending.
template <auto Release>
struct Releaser {
  template <class Handle>
  void operator()(Handle handle) const noexcept {
    static_cast<void>(Release(handle));
  }
};

using OwnedStream = std::unique_ptr<CUstream_st, Releaser<cudaStreamDestroy>>;
using OwnedEvent = std::unique_ptr<CUevent_st, Releaser<cudaEventDestroy>>;
using OwnedGraph = std::unique_ptr<CUgraphExec_st, Releaser<cudaGraphExecDestroy>>;
using Allocation = std::shared_ptr<std::byte>;

inline cudaError_t create(OwnedStream& owner) {
  cudaStream_t stream = nullptr;
  GTUNE_TRY(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  owner.reset(stream);
  return cudaSuccess;
}

inline cudaError_t create(OwnedEvent& owner, unsigned flags = cudaEventDisableTiming) {
  cudaEvent_t event = nullptr;
  GTUNE_TRY(cudaEventCreateWithFlags(&event, flags));
  owner.reset(event);
  return cudaSuccess;
}

inline cudaError_t allocate_on_gpu(Allocation& owner, std::size_t bytes) {
  void* memory = nullptr;
  GTUNE_TRY(cudaMalloc(&memory, bytes));
  owner.reset(static_cast<std::byte*>(memory), Releaser<cudaFree>{});
  return cudaSuccess;
}

inline cudaError_t allocate_pinned(Allocation& owner, std::size_t bytes) {
  void* memory = nullptr;
  GTUNE_TRY(cudaMallocHost(&memory, bytes));
  owner.reset(static_cast<std::byte*>(memory), Releaser<cudaFreeHost>{});
  return cudaSuccess;
}

/// While this object exists, the thread may allocate and synchronise even during stream capture.
class RelaxedCapture {
 public:
  RelaxedCapture() { static_cast<void>(cudaThreadExchangeStreamCaptureMode(&other_mode_)); }
  RelaxedCapture(const RelaxedCapture&) = delete;
  RelaxedCapture& operator=(const RelaxedCapture&) = delete;
  ~RelaxedCapture() { static_cast<void>(cudaThreadExchangeStreamCaptureMode(&other_mode_)); }

 private:
  cudaStreamCaptureMode other_mode_ = cudaStreamCaptureModeRelaxed;
};

/// Turns what `enqueue` puts on `stream` into a graph, without running it.
template <class Enqueue>
cudaError_t capture(OwnedGraph& owner, cudaStream_t stream, const Enqueue& enqueue) {
  GTUNE_TRY(cudaStreamBeginCapture(stream, cudaStreamCaptureModeRelaxed));
  const cudaError_t enqueued = enqueue();
  cudaGraph_t graph = nullptr;
  const cudaError_t ended = cudaStreamEndCapture(stream, &graph);
  const std::unique_ptr<CUgraph_st, Releaser<cudaGraphDestroy>> recording{graph};
  GTUNE_TRY(enqueued);
  GTUNE_TRY(ended);
  cudaGraphExec_t executable = nullptr;
  GTUNE_TRY(cudaGraphInstantiate(&executable, graph, 0));
  owner.reset(executable);
  return cudaSuccess;
}

}  // namespace gtune::runtime
