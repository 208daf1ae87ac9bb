#include "profiler/capture/inject/driver.hpp"

#include <cuda.h>
#include <dlfcn.h>

#include <array>

#include "profiler/capture/card_uuid.hpp"

namespace gtune {
namespace {

/// False, with its results left alone, if it fails. Argument types must be the driver's exactly.
template <typename... Arguments>
bool ask_driver(const char* name, Arguments... arguments) {
  static void* const driver = dlopen("libcuda.so.1", RTLD_NOW | RTLD_NOLOAD);
  void* function = driver == nullptr ? nullptr : dlsym(driver, name);
  return function != nullptr &&
         reinterpret_cast<CUresult (*)(Arguments...)>(function)(arguments...) == CUDA_SUCCESS;
}

DeviceInfo describe_card(int ordinal) {
  CUdevice card = 0;
  ask_driver("cuDeviceGet", &card, ordinal);
  const auto attribute = [&](CUdevice_attribute which) {
    int value = 0;
    ask_driver("cuDeviceGetAttribute", &value, which, card);
    return value;
  };
  std::array<char, 257> name{};
  ask_driver("cuDeviceGetName", name.data(), static_cast<int>(name.size() - 1), card);
  std::size_t memory_bytes = 0;
  ask_driver("cuDeviceTotalMem_v2", &memory_bytes, card);
  CUuuid uuid{};
  ask_driver("cuDeviceGetUuid_v2", &uuid, card);
  return {.kind = DeviceKind::kGpu,
          .name = name.data(),
          .processors = attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT),
          .memory_bytes = static_cast<std::int64_t>(memory_bytes),
          .compute_capability = attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) * 10 +
                                attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR),
          .l2_bytes = attribute(CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE),
          .shared_bytes_per_block = attribute(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN),
          .uuid = uuid_text(uuid.bytes)};
}

}  // namespace

std::vector<DeviceInfo> visible_cards() {
  int count = 0;
  ask_driver("cuDeviceGetCount", &count);
  std::vector<DeviceInfo> cards;
  for (int ordinal = 0; ordinal < count; ++ordinal) cards.push_back(describe_card(ordinal));
  return cards;
}

int local_bytes_of_kernel(void* kernel) {
  int bytes = 0;
  const auto ask = [&](void* function) {
    return ask_driver("cuFuncGetAttribute", &bytes, CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES,
                      static_cast<CUfunction>(function));
  };
  CUfunction function = nullptr;
  if (!ask(kernel) && ask_driver("cuKernelGetFunction", &function, static_cast<CUkernel>(kernel)))
    ask(function);
  return bytes;
}

}  // namespace gtune
