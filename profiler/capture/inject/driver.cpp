#include "profiler/capture/inject/driver.hpp"

#include <array>
#include <cstring>

#include "profiler/capture/ask_driver.hpp"
#include "profiler/capture/clocks.hpp"
#include "profiler/capture/code/cubin_symbols.hpp"

namespace gtune {
namespace {

DeviceInfo describe_gpu(int ordinal) {
  CUdevice gpu = 0;
  ask_driver("cuDeviceGet", &gpu, ordinal);
  const auto attribute = [&](CUdevice_attribute which) {
    int value = 0;
    ask_driver("cuDeviceGetAttribute", &value, which, gpu);
    return value;
  };
  std::array<char, 257> name{};
  ask_driver("cuDeviceGetName", name.data(), static_cast<int>(name.size() - 1), gpu);
  std::size_t memory_bytes = 0;
  ask_driver("cuDeviceTotalMem_v2", &memory_bytes, gpu);
  CUuuid uuid{};
  ask_driver("cuDeviceGetUuid_v2", &uuid, gpu);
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

bool has_host_pointer(const std::vector<std::size_t>& parameter_bytes, void** arguments) {
  for (std::size_t index = 0; index < parameter_bytes.size(); ++index) {
    std::uint64_t address = 0;
    if (parameter_bytes[index] != sizeof address) continue;
    std::memcpy(&address, arguments[index], sizeof address);
    const MemoryKind kind = memory_kind_at(address);
    if (kind == MemoryKind::kPinned || kind == MemoryKind::kWriteCombined) return true;
  }
  return false;
}

/// Mixed into a correlation, so that it is no value with which programs fill memory.
constexpr std::uint32_t kMarkerMask = 0x9e3779b9;

}  // namespace

std::vector<DeviceInfo> visible_gpus() {
  int count = 0;
  ask_driver("cuDeviceGetCount", &count);
  std::vector<DeviceInfo> gpus;
  for (int ordinal = 0; ordinal < count; ++ordinal) gpus.push_back(describe_gpu(ordinal));
  return gpus;
}

KernelTraits traits_of_kernel(void* kernel, void** arguments) {
  KernelTraits traits;
  auto* function = static_cast<CUfunction>(kernel);
  const auto ask_local_bytes = [&] {
    return ask_driver("cuFuncGetAttribute", &traits.local_bytes, CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES,
                      function);
  };
  if (!ask_local_bytes() &&
      !(ask_driver("cuKernelGetFunction", &function, static_cast<CUkernel>(kernel)) && ask_local_bytes())) {
    return traits;
  }
  traits.parameter_bytes = parameter_bytes_of(function);
  traits.points_to_host = arguments != nullptr && has_host_pointer(traits.parameter_bytes, arguments);
  CUmodule code = nullptr;
  CUdeviceptr address = 0;
  std::size_t bytes = 0;
  traits.may_have_children =
      ask_driver("cuFuncGetModule", &code, function) &&
      ask_driver("cuModuleGetGlobal_v2", &address, &bytes, code, kDeviceRuntimeVariable);
  return traits;
}

MemoryKind memory_kind_at(std::uint64_t address) {
  unsigned type = 0;
  unsigned is_managed = 0;
  void* host_pointer = nullptr;
  std::array attributes{CU_POINTER_ATTRIBUTE_MEMORY_TYPE, CU_POINTER_ATTRIBUTE_IS_MANAGED,
                        CU_POINTER_ATTRIBUTE_HOST_POINTER};
  std::array<void*, attributes.size()> answers{&type, &is_managed, static_cast<void*>(&host_pointer)};
  if (!ask_driver("cuPointerGetAttributes", unsigned{attributes.size()}, attributes.data(), answers.data(),
                  CUdeviceptr{address}) ||
      is_managed != 0) {
    return MemoryKind::kOther;
  }
  if (type == 0) return MemoryKind::kPageable;
  if (type != CU_MEMORYTYPE_HOST || reinterpret_cast<std::uintptr_t>(host_pointer) != address)
    return MemoryKind::kOther;
  unsigned flags = 0;
  ask_driver("cuMemHostGetFlags", &flags, host_pointer);
  return (flags & CU_MEMHOSTALLOC_WRITECOMBINED) == 0 ? MemoryKind::kPinned : MemoryKind::kWriteCombined;
}

bool lies_in_one_allocation(std::uint64_t address, std::uint64_t bytes) {
  CUdeviceptr start = 0;
  std::size_t allocated_bytes = 0;
  std::array attributes{CU_POINTER_ATTRIBUTE_RANGE_START_ADDR, CU_POINTER_ATTRIBUTE_RANGE_SIZE};
  std::array<void*, attributes.size()> answers{&start, &allocated_bytes};
  return ask_driver("cuPointerGetAttributes", unsigned{attributes.size()}, attributes.data(), answers.data(),
                    CUdeviceptr{address}) &&
         address - start < allocated_bytes && bytes <= allocated_bytes - (address - start);
}

// The driver is called without the lock, which CUPTI's thread takes while it holds its own.
void CompletionMarkers::enqueue(std::uint32_t context, CUstream stream, Launch launch) {
  std::unique_lock lock{mutex_};
  marked_.resize(kRememberedCalls);
  marked_[launch.correlation % kRememberedCalls] = launch;
  CUdeviceptr word = words_[context];
  if (word == 0) {
    lock.unlock();
    ask_driver("cuMemAlloc_v2", &word, sizeof(std::uint32_t));
    lock.lock();
    words_[context] = word;
  }
  lock.unlock();
  if (word != 0)
    ask_driver("cuMemsetD32Async", word, unsigned{launch.correlation ^ kMarkerMask}, std::size_t{1}, stream);
}

std::optional<CompletionMarkers::Launch> CompletionMarkers::launch_marked_by(std::uint32_t fill_value) {
  const std::uint32_t correlation = fill_value ^ kMarkerMask;
  const std::scoped_lock lock{mutex_};
  if (marked_.empty() || marked_[correlation % kRememberedCalls].correlation != correlation)
    return std::nullopt;
  return marked_[correlation % kRememberedCalls];
}

}  // namespace gtune
