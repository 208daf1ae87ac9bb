// Buffers of each kind, for programs that call an exported Plan.
#pragma once

#include <cstddef>
#include <memory>
#include <stdexcept>

#include "tests/export/any_plan.hpp"

namespace exported {

inline void check(cudaError_t status) {
  if (status != cudaSuccess) throw std::runtime_error{cudaGetErrorString(status)};
}

using Buffer = std::shared_ptr<std::byte>;

inline Buffer allocate(Memory memory, std::size_t bytes) {
  void* address = nullptr;
  switch (memory) {
    case Memory::kPageable:
      return {new std::byte[bytes](), std::default_delete<std::byte[]>{}};
    case Memory::kPinned:
      check(cudaMallocHost(&address, bytes));
      return {static_cast<std::byte*>(address), cudaFreeHost};
    case Memory::kManaged:
      check(cudaMallocManaged(&address, bytes));
      break;
    case Memory::kDevice:
      check(cudaMalloc(&address, bytes));
      break;
  }
  return {static_cast<std::byte*>(address), cudaFree};
}

/// Copies between any two kinds of memory, and waits for the copy.
inline void copy_bytes(void* to, const void* from, std::size_t bytes) {
  check(cudaMemcpy(to, from, bytes, cudaMemcpyDefault));
  check(cudaDeviceSynchronize());
}

}  // namespace exported
