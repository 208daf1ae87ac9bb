// A fake libcuda.so.1 with two GPUs, as far as the injected library asks. A kernel's handle is the
// number of its local bytes.
#include "tests/tuner/recording/fake_driver.hpp"

#include <cuda.h>

#include <cstdint>
#include <cstdio>
#include <cstring>

using gtune::fake_driver;

gtune::FakeDriver& gtune::fake_driver() {
  static FakeDriver state;
  return state;
}

// NOLINTBEGIN(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
CUresult cuDeviceGetCount(int* count) {
  *count = 2;
  return CUDA_SUCCESS;
}

CUresult cuDeviceGet(CUdevice* gpu, int ordinal) {
  *gpu = ordinal;
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetName(char* name, int bytes, CUdevice gpu) {
  std::snprintf(name, static_cast<std::size_t>(bytes), "Fake GPU %d", gpu);
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute attribute, CUdevice /*GPU*/) {
  *value = attribute;
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetUuid_v2(CUuuid* uuid, CUdevice gpu) {
  std::memset(uuid->bytes, 0xa0 + gpu, sizeof uuid->bytes);
  return CUDA_SUCCESS;
}

CUresult cuFuncGetAttribute(int* value, CUfunction_attribute /*attribute*/, CUfunction kernel) {
  *value = static_cast<int>(reinterpret_cast<std::uintptr_t>(kernel));
  return CUDA_SUCCESS;
}

CUresult cuFuncGetParamInfo(CUfunction /*kernel*/, std::size_t index, std::size_t* offset,
                            std::size_t* bytes) {
  *offset = 0;
  *bytes = sizeof(void*);
  return index < fake_driver().parameters ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuFuncGetModule(CUmodule* /*code*/, CUfunction /*kernel*/) { return CUDA_SUCCESS; }

CUresult cuModuleGetGlobal(CUdeviceptr* /*address*/, std::size_t* /*bytes*/, CUmodule /*code*/,
                           const char* /*name*/) {
  return fake_driver().has_device_runtime ? CUDA_SUCCESS : CUDA_ERROR_NOT_FOUND;
}

CUresult cuPointerGetAttributes(unsigned count, CUpointer_attribute* attributes, void** answers,
                                CUdeviceptr address) {
  const bool is_pinned = address == fake_driver().pinned_address;
  const unsigned type =
      is_pinned ? unsigned{CU_MEMORYTYPE_HOST}
      : address < gtune::FakeDriver::kDeviceAddresses || address == fake_driver().device_address
          ? unsigned{CU_MEMORYTYPE_DEVICE}
          : 0U;
  for (unsigned i = 0; i < count; ++i) {
    if (attributes[i] == CU_POINTER_ATTRIBUTE_MEMORY_TYPE) std::memcpy(answers[i], &type, sizeof type);
    if (attributes[i] == CU_POINTER_ATTRIBUTE_HOST_POINTER && is_pinned)
      std::memcpy(answers[i], &address, sizeof address);
    if (attributes[i] == CU_POINTER_ATTRIBUTE_RANGE_START_ADDR && is_pinned)
      std::memcpy(answers[i], &address, sizeof address);
    if (attributes[i] == CU_POINTER_ATTRIBUTE_RANGE_SIZE && is_pinned)
      std::memcpy(answers[i], &fake_driver().pinned_bytes, sizeof(std::size_t));
  }
  return CUDA_SUCCESS;
}

CUresult cuMemAlloc(CUdeviceptr* address, std::size_t /*bytes*/) {
  *address = gtune::FakeDriver::kDeviceAddresses / 2;
  return CUDA_SUCCESS;
}

CUresult cuMemsetD32Async(CUdeviceptr /*address*/, unsigned value, std::size_t /*count*/,
                          CUstream /*stream*/) {
  fake_driver().fill_value = value;
  return CUDA_SUCCESS;
}
// NOLINTEND(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
