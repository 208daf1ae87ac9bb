// A stand-in for libcuda.so.1 with two cards, as far as the injected library asks. A kernel's handle is the
// number of its local bytes.
#include <cuda.h>

#include <cstdint>
#include <cstdio>
#include <cstring>

// NOLINTBEGIN(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
CUresult cuDeviceGetCount(int* count) {
  *count = 2;
  return CUDA_SUCCESS;
}

CUresult cuDeviceGet(CUdevice* card, int ordinal) {
  *card = ordinal;
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetName(char* name, int bytes, CUdevice card) {
  std::snprintf(name, static_cast<std::size_t>(bytes), "Fake card %d", card);
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute attribute, CUdevice /*card*/) {
  *value = attribute;
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetUuid_v2(CUuuid* uuid, CUdevice card) {
  std::memset(uuid->bytes, 0xa0 + card, sizeof uuid->bytes);
  return CUDA_SUCCESS;
}

CUresult cuFuncGetAttribute(int* value, CUfunction_attribute /*attribute*/, CUfunction kernel) {
  *value = static_cast<int>(reinterpret_cast<std::uintptr_t>(kernel));
  return CUDA_SUCCESS;
}
// NOLINTEND(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
