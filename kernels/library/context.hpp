#pragma once

#include <cuda_runtime_api.h>

namespace gtune {

/// Identifies the current context by its default stream, since CUDA never gives a stream's ID out again. The
/// value changes when the GPU is reset, or when another one becomes current. It is 0 if CUDA cannot be used.
inline unsigned long long context_id() noexcept {
  unsigned long long id = 0;
  if (cudaStreamGetId(cudaStreamLegacy, &id) == cudaSuccess) return id + 1;
  // After a reset by another copy of the runtime, this copy may have to start the context again.
  int gpu = 0;
  const bool is_known = cudaGetDevice(&gpu) == cudaSuccess && cudaSetDevice(gpu) == cudaSuccess &&
                        cudaStreamGetId(cudaStreamLegacy, &id) == cudaSuccess;
  static_cast<void>(cudaGetLastError());
  return is_known ? id + 1 : 0;
}

}  // namespace gtune
