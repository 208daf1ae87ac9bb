// The calls of the CUDA runtime that a spec's library makes, with relax.cu as the only module. Memory is the
// host's, all work is done at once, and a kernel's threads run in turn.
#include "tests/library/stub_runtime.hpp"

#include <cuda_runtime_api.h>

#include <cstdlib>
#include <cstring>
#include <map>
#include <string>
#include <utility>

// NOLINTBEGIN: the names are CUDA's
#undef __global__
#undef __device__
#undef __constant__
#define __global__
#define __device__
#define __constant__
static uint3 threadIdx, blockIdx, blockDim;
#include "tests/library/relax.cu"

namespace {

using Kernel = void (*)(void**);

template <class... Parameters>
void call_with(void (*kernel)(Parameters...), void** arguments) {
  [&]<std::size_t... Index>(std::index_sequence<Index...>) {
    kernel(*static_cast<Parameters*>(arguments[Index])...);
  }(std::index_sequence_for<Parameters...>{});
}

template <class T, class Value>
cudaError_t give(T* to, Value value) {
  *to = value;
  return cudaSuccess;
}

}  // namespace

cudaError_t cudaLibraryLoadData(cudaLibrary_t* library, const void*, cudaJitOption*, void**, unsigned,
                                cudaLibraryOption*, void**, unsigned) {
  calls_so_far = 10;
  return give(library, nullptr);
}
cudaError_t cudaLibraryGetKernel(cudaKernel_t* kernel, cudaLibrary_t, const char* name) {
  static const std::map<std::string, Kernel> kKernels{
      {"relax", [](void** given) { call_with(relax, given); }},
      {"report", [](void** given) { call_with(report, given); }}};
  return give(kernel, reinterpret_cast<cudaKernel_t>(kKernels.at(name)));
}
cudaError_t cudaLibraryGetGlobal(void** address, size_t* bytes, cudaLibrary_t, const char* name) {
  static const std::map<std::string, std::pair<void*, size_t>> kVariables{
      {"weights", {weights, sizeof weights}}, {"calls_so_far", {&calls_so_far, sizeof calls_so_far}}};
  *bytes = kVariables.at(name).second;
  return give(address, kVariables.at(name).first);
}
cudaError_t cudaLaunchKernel(const void* kernel, dim3 grid, dim3 block, void** arguments, size_t,
                             cudaStream_t) {
  blockDim = block;
  for (blockIdx.x = 0; blockIdx.x < grid.x; ++blockIdx.x) {
    for (threadIdx.x = 0; threadIdx.x < block.x; ++threadIdx.x)
      reinterpret_cast<Kernel>(const_cast<void*>(kernel))(arguments);
  }
  return cudaSuccess;
}

cudaError_t cudaGetDeviceCount(int* count) { return give(count, 1); }
cudaError_t cudaGetDevice(int* device) { return give(device, 0); }
cudaError_t cudaGetDeviceProperties(cudaDeviceProp* gpu, int) {
  *gpu = {"Stub GPU"};
  return give(&gpu->major, 9);
}
cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr, int) { return give(value, 1); }
cudaError_t cudaPointerGetAttributes(cudaPointerAttributes* place, const void* address) {
  const auto& memory = stub_runtime::gpu_memory;
  const bool is_on_gpu = address >= memory.data() && address < memory.data() + memory.size();
  return give(place, cudaPointerAttributes{is_on_gpu ? cudaMemoryTypeDevice : cudaMemoryTypeUnregistered});
}
cudaError_t cudaMalloc(void** memory, size_t bytes) {
  return give(memory, std::memset(std::malloc(bytes), 0x7f, bytes));
}
cudaError_t cudaMallocHost(void** memory, size_t bytes) { return cudaMalloc(memory, bytes); }
cudaError_t cudaFree(void* memory) { return std::free(memory), cudaSuccess; }
cudaError_t cudaFreeHost(void* memory) { return cudaFree(memory); }
cudaError_t cudaMemcpy(void* to, const void* from, size_t bytes, cudaMemcpyKind) {
  return std::memcpy(to, from, bytes), cudaSuccess;
}
cudaError_t cudaMemcpyAsync(void* to, const void* from, size_t bytes, cudaMemcpyKind kind, cudaStream_t) {
  return cudaMemcpy(to, from, bytes, kind);
}
cudaError_t cudaMemsetAsync(void* memory, int value, size_t bytes, cudaStream_t) {
  return std::memset(memory, value, bytes), cudaSuccess;
}
const char* cudaGetErrorString(cudaError_t) { return "the stub has no such call"; }

// These only order work, or make and free handles.
cudaError_t cudaGetLastError() { return cudaSuccess; }
cudaError_t cudaDeviceSynchronize() { return cudaSuccess; }
cudaError_t cudaLibraryUnload(cudaLibrary_t) { return cudaSuccess; }
cudaError_t cudaStreamCreateWithFlags(cudaStream_t*, unsigned) { return cudaSuccess; }
cudaError_t cudaStreamDestroy(cudaStream_t) { return cudaSuccess; }
cudaError_t cudaStreamSynchronize(cudaStream_t) { return cudaSuccess; }
cudaError_t cudaStreamGetId(cudaStream_t, unsigned long long*) { return cudaSuccess; }
cudaError_t cudaEventCreateWithFlags(cudaEvent_t*, unsigned) { return cudaSuccess; }
cudaError_t cudaEventDestroy(cudaEvent_t) { return cudaSuccess; }
cudaError_t cudaEventRecord(cudaEvent_t, cudaStream_t) { return cudaSuccess; }
cudaError_t cudaEventSynchronize(cudaEvent_t) { return cudaSuccess; }
cudaError_t cudaThreadExchangeStreamCaptureMode(cudaStreamCaptureMode*) { return cudaSuccess; }
cudaError_t cudaDriverGetVersion(int*) { return cudaSuccess; }
#if CUDART_VERSION >= 13000
cudaError_t cudaStreamGetCaptureInfo(cudaStream_t, cudaStreamCaptureStatus*, unsigned long long*,
                                     cudaGraph_t*, const cudaGraphNode_t**, const cudaGraphEdgeData**,
                                     size_t*) {
#else
cudaError_t cudaStreamGetCaptureInfo(cudaStream_t, cudaStreamCaptureStatus*, unsigned long long*,
                                     cudaGraph_t*, const cudaGraphNode_t**, size_t*) {
#endif
  return cudaSuccess;
}
// NOLINTEND
