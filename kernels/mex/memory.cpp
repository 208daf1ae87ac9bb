#include "kernels/mex/memory.hpp"

#include <cstring>

#ifdef GTUNE_WITH_CUDA
#include <cuda_runtime_api.h>
#endif

#include "kernels/library/bound_plan.hpp"

namespace gtune::mex {

#ifdef GTUNE_WITH_CUDA
namespace {

bool has_card() {
  int count = 0;
  static const bool kFound = cudaGetDeviceCount(&count) == cudaSuccess;
  return kFound;
}

void check(cudaError_t status) {
  if (status == cudaSuccess) return;
  throw CallError{status == cudaErrorMemoryAllocation ? GTUNE_OUT_OF_MEMORY : GTUNE_FAILED,
                  cudaGetErrorString(status)};
}

}  // namespace
#endif

std::string device_name() {
#ifdef GTUNE_WITH_CUDA
  if (has_card()) {
    int device = 0;
    cudaDeviceProp card{};
    check(cudaGetDevice(&device));
    check(cudaGetDeviceProperties(&card, device));
    return card.name;
  }
#endif
  return "CPU";
}

void* allocate(std::size_t bytes) {
#ifdef GTUNE_WITH_CUDA
  if (void* memory = nullptr; has_card()) {
    check(cudaMalloc(&memory, bytes));
    return memory;
  }
#endif
  return ::operator new(bytes);
}

void release(void* memory) noexcept {
#ifdef GTUNE_WITH_CUDA
  if (has_card()) return static_cast<void>(cudaFree(memory));
#endif
  ::operator delete(memory);
}

void copy(void* to, const void* from, std::size_t bytes) {
#ifdef GTUNE_WITH_CUDA
  if (has_card()) return check(cudaMemcpy(to, from, bytes, cudaMemcpyDefault));
#endif
  std::memcpy(to, from, bytes);
}

void wait() {
#ifdef GTUNE_WITH_CUDA
  if (has_card()) check(cudaStreamSynchronize(nullptr));
#endif
}

}  // namespace gtune::mex
