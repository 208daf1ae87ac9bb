#include "tuner/gpu/discovery.hpp"

#include <fmt/format.h>

#include <cstdlib>

#include "common/child.hpp"
#include "common/errors.hpp"
#include "profiler/capture/clocks.hpp"
#include "tuner/compile/toolkit_advice.hpp"
#include "tuner/gpu/cuda_check.hpp"
#include "tuner/measure/cpu_device.hpp"

namespace gtune {
namespace {

std::string cuda_version_text(int version) {
  return fmt::format("{}.{}", version / 1000, version % 1000 / 10);
}

int driver_cuda_version() {
  int version = 0;
  static_cast<void>(cudaDriverGetVersion(&version));
  return version;
}

std::string visibility_hint() {
  const char* visible = std::getenv("CUDA_VISIBLE_DEVICES");
  return visible == nullptr ? "" : fmt::format(" (CUDA_VISIBLE_DEVICES is '{}')", visible);
}

std::string cause_and_fix(cudaError_t status) {
  switch (status) {
    case cudaErrorInsufficientDriver:
      if (driver_cuda_version() == 0) {
        return "no NVIDIA driver is installed (libcuda.so.1 was not found); install one, or start the "
               "container with --gpus all";
      }
      return fmt::format("the driver runs CUDA {} but gtune was built with {}; {}",
                         cuda_version_text(driver_cuda_version()), cuda_version_text(CUDART_VERSION),
                         advice_for_driver(driver_cuda_version()));
    case cudaErrorStubLibrary:
      return "libcuda is the toolkit's stub, not a driver; take its stubs folder off LD_LIBRARY_PATH";
    case cudaErrorNoDevice:
      return "the driver sees no GPU" + visibility_hint() + "; check nvidia-smi";
    case cudaErrorSystemDriverMismatch:
    case cudaErrorCompatNotSupportedOnDevice:
      return "libcuda does not match the loaded kernel driver; reboot after a driver update, or remove the "
             "CUDA compat package";
    default:
      return fmt::format("CUDA could not start: {}; check nvidia-smi", cudaGetErrorString(status));
  }
}

}  // namespace

DeviceInfo describe_gpu(int ordinal) {
  int count = 0;
  if (const cudaError_t status = cudaGetDeviceCount(&count); status != cudaSuccess)
    throw NoDeviceError{cause_and_fix(status)};
  if (ordinal >= count) {
    throw NoDeviceError{
        fmt::format("there is no GPU {}: the driver sees {}{}; `gtune list` shows their numbers", ordinal,
                    count, visibility_hint())};
  }
  cudaDeviceProp gpu{};
  check(cudaGetDeviceProperties(&gpu, ordinal), "asking for the GPU's properties");
  const std::string uuid = uuid_text(gpu.uuid.bytes);
  const GpuMonitor monitor{uuid};
  return {
      .kind = DeviceKind::kGpu,
      .name = gpu.name,
      .processors = gpu.multiProcessorCount,
      .memory_bytes = static_cast<std::int64_t>(gpu.totalGlobalMem),
      .compute_capability = gpu.major * 10 + gpu.minor,
      .l2_bytes = gpu.l2CacheSize,
      .shared_bytes_per_block = static_cast<std::int64_t>(gpu.sharedMemPerBlockOptin),
      .driver = monitor.driver_version().value_or("for CUDA " + cuda_version_text(driver_cuda_version())),
      .uuid = uuid,
      .host = fmt::format("{}, {} threads, {}", cpu_model(), usable_cores(),
                          gpu.integrated != 0 ? kSharedMemoryLink : monitor.link().value_or("unknown link"))};
}

}  // namespace gtune
