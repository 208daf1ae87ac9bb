#pragma once

#include <nppdefs.h>

#include "tests/export/memory.hpp"

namespace exported {

inline NppStreamContext context_of(cudaStream_t stream) {
  static const cudaDeviceProp gpu = [] {
    cudaDeviceProp properties{};
    check(cudaGetDeviceProperties(&properties, 0));
    return properties;
  }();
  return {stream,
          0,
          gpu.multiProcessorCount,
          gpu.maxThreadsPerMultiProcessor,
          gpu.maxThreadsPerBlock,
          gpu.sharedMemPerBlock,
          gpu.major,
          gpu.minor,
          cudaStreamNonBlocking};
}

}  // namespace exported
