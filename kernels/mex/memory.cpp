#include "kernels/mex/memory.hpp"

#include <cstring>

#ifdef GTUNE_WITH_CUDA
#include "kernels/library/context.hpp"
#endif

#include "kernels/library/any_plan.hpp"
#include "kernels/mex/arithmetic.hpp"

namespace gtune::mex {

#ifdef GTUNE_WITH_CUDA
namespace {

constexpr unsigned kBlockThreads = 256;

bool has_gpu() {
  int count = 0;
  static const bool kFound = cudaGetDeviceCount(&count) == cudaSuccess;
  return kFound;
}

void check(cudaError_t status) {
  if (status == cudaSuccess) return;
  static_cast<void>(cudaGetLastError());
  if (status == cudaErrorInitializationError)
    throw CallError{GTUNE_FAILED,
                    "handles cannot be used in a process that was forked after its parent had used the GPU"};
  throw CallError{status == cudaErrorMemoryAllocation ? GTUNE_OUT_OF_MEMORY : GTUNE_FAILED,
                  cudaGetErrorString(status)};
}

}  // namespace
#endif

std::string device_name() {
#ifdef GTUNE_WITH_CUDA
  if (has_gpu()) {
    int device = 0;
    cudaDeviceProp gpu{};
    check(cudaGetDevice(&device));
    check(cudaGetDeviceProperties(&gpu, device));
    return gpu.name;
  }
#endif
  return "CPU";
}

unsigned long long context() {
#ifdef GTUNE_WITH_CUDA
  if (has_gpu()) {
    const unsigned long long id = context_id();
    // This call names the cause.
    if (id == 0) check(cudaFree(nullptr));
    return id;
  }
#endif
  return 0;
}

void* allocate(std::size_t bytes) {
#ifdef GTUNE_WITH_CUDA
  if (void* memory = nullptr; has_gpu()) {
    check(cudaMalloc(&memory, bytes));
    return memory;
  }
#endif
  return ::operator new(bytes);
}

void release(void* memory, [[maybe_unused]] unsigned long long owner) noexcept {
#ifdef GTUNE_WITH_CUDA
  if (has_gpu()) {
    if (context_id() == owner) static_cast<void>(cudaFree(memory));
    return;
  }
#endif
  ::operator delete(memory);
}

void copy(void* to, const void* from, std::size_t bytes) {
#ifdef GTUNE_WITH_CUDA
  if (has_gpu()) return check(cudaMemcpy(to, from, bytes, cudaMemcpyDefault));
#endif
  std::memcpy(to, from, bytes);
}

void convert(const Numbers& to, const Numbers& from) {
#ifdef GTUNE_WITH_CUDA
  if (from.in_handle && has_gpu()) {
    convert_on_gpu<<<static_cast<unsigned>(divide_up<std::size_t>(from.count, kBlockThreads)),
                     kBlockThreads>>>(to, from);
    return check(cudaGetLastError());
  }
#endif
  convert_range(to, from, 0, from.count);
}

namespace {

template <class Real, class Bits>
void skip_nans_of(const Numbers& results, const Numbers& with_nans, const Numbers& image, Extreme extreme) {
  auto* out = static_cast<Real*>(results.data);
  const auto* pixels = static_cast<const Real*>(image.data);
  const std::size_t length = image.count / results.count;
#ifdef GTUNE_WITH_CUDA
  if (image.in_handle && has_gpu()) {
    // These blocks fill a large GPU, and return at once where there is no NaN.
    constexpr std::size_t kEnoughBlocks = 1024;
    constexpr std::size_t kLeastBlockPixels = 16 * kBlockThreads;
    const std::size_t pieces =
        smaller(divide_up(kEnoughBlocks, results.count), divide_up(length, kLeastBlockPixels));
    const dim3 grid{static_cast<unsigned>(results.count), static_cast<unsigned>(pieces)};
    skip_nans_on_gpu<Real, Bits>
        <<<grid, kBlockThreads>>>(out, static_cast<const Real*>(with_nans.data), pixels, length, extreme);
    return check(cudaGetLastError());
  }
#endif
  skip_nans_on_host(out, with_nans.count, pixels, length, extreme);
}

}  // namespace

void skip_nans(const Numbers& results, const Numbers& with_nans, const Numbers& image, Extreme extreme) {
  convert(results, with_nans);
  if (image.type == ElementType::kF32)
    return skip_nans_of<float, unsigned>(results, with_nans, image, extreme);
  skip_nans_of<double, unsigned long long>(results, with_nans, image, extreme);
}

void wait() {
#ifdef GTUNE_WITH_CUDA
  if (has_gpu()) check(cudaStreamSynchronize(nullptr));
#endif
}

}  // namespace gtune::mex
