#pragma once

#include <cuda_runtime_api.h>

#include <stdexcept>
#include <string>

#include "kernels/runtime/handles.hpp"
#include "tuner/measure/device.hpp"

namespace gtune {

class CudaError : public Failure {
 public:
  CudaError(cudaError_t code, const std::string& intent)
      : CudaError{code, intent,
                  code == cudaErrorMemoryAllocation ? FailureCause::kOutOfMemory : FailureCause::kOther} {}
  CudaError(cudaError_t code, const std::string& intent, FailureCause why)
      : Failure{why, intent + ": " + cudaGetErrorString(code)}, status{code} {}

  cudaError_t status;
};

inline void check(cudaError_t status, const char* intent) {
  if (status != cudaSuccess) throw CudaError{status, intent};
}

/// Call after a CudaError. A rejected call leaves the context usable, but a fault does not.
inline bool context_survives() {
  static_cast<void>(cudaGetLastError());
  return cudaDeviceSynchronize() == cudaSuccess;
}

inline runtime::Allocation gpu_memory(std::size_t bytes) {
  runtime::Allocation memory;
  check(runtime::allocate_on_gpu(memory, bytes), "allocating on the GPU");
  return memory;
}

inline runtime::Allocation pinned_memory(std::size_t bytes) {
  runtime::Allocation memory;
  check(runtime::allocate_pinned(memory, bytes), "allocating pinned memory");
  return memory;
}

inline runtime::OwnedStream make_stream() {
  runtime::OwnedStream stream;
  check(runtime::create(stream), "creating a stream");
  return stream;
}

}  // namespace gtune
