#pragma once

#include <nppdefs.h>

#include "tests/export/memory.hpp"

namespace exported {

inline NppStreamContext context_of(cudaStream_t stream) {
  static const cudaDeviceProp card = [] {
    cudaDeviceProp properties{};
    check(cudaGetDeviceProperties(&properties, 0));
    return properties;
  }();
  return {stream,
          0,
          card.multiProcessorCount,
          card.maxThreadsPerMultiProcessor,
          card.maxThreadsPerBlock,
          card.sharedMemPerBlock,
          card.major,
          card.minor,
          cudaStreamNonBlocking};
}

}  // namespace exported
