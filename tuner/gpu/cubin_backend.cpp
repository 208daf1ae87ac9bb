#include "tuner/gpu/cubin_backend.hpp"

#include <dlfcn.h>

#include "tuner/gpu/cuda_check.hpp"

namespace gtune {
namespace {

/// The library is 280 MB, so it is no build dependency.
template <class Signature>
Signature* cufft_function(const char* name) {
  static void* const kLibrary =
      dlopen(CUDART_VERSION >= 13000 ? "libcufft.so.12" : "libcufft.so.11", RTLD_NOW);
  if (kLibrary == nullptr) throw CudaError{cudaErrorNotSupported, "loading cuFFT, which is not installed"};
  return reinterpret_cast<Signature*>(dlsym(kLibrary, name));
}

runtime::Cufft load_cufft() {
  using Execute = int(int, void*, void*, int);
  static auto* const kPlanMany =
      cufft_function<int(int*, int, int*, int*, int, int, int*, int, int, int, int)>("cufftPlanMany");
  static auto* const kSetStream = cufft_function<int(int, cudaStream_t)>("cufftSetStream");
  static auto* const kOnFloats = cufft_function<Execute>("cufftExecC2C");
  static auto* const kOnDoubles = cufft_function<Execute>("cufftExecZ2Z");
  return {[](int* plan, int* sides, int type, int batch) {
            return kPlanMany(plan, 2, sides, nullptr, 1, 0, nullptr, 1, 0, type, batch);
          },
          [](int plan, int type, void* data, int direction, cudaStream_t stream) {
            if (const int failure = kSetStream(plan, stream); failure != 0) return failure;
            return (type == runtime::Cufft::kComplexDoubles ? kOnDoubles : kOnFloats)(plan, data, data,
                                                                                      direction);
          },
          cufft_function<int(int)>("cufftDestroy")};
}

}  // namespace

void CubinBackend::load(const Code& code) {
  for (const Cubin& cubin : code) {
    if (has(cubin.expression)) continue;
    cudaLibrary_t library = nullptr;
    check(cudaLibraryLoadData(&library, cubin.image.data(), nullptr, nullptr, 0, nullptr, nullptr, 0),
          "loading a kernel");
    libraries_.emplace_back(library);
    cudaKernel_t kernel = nullptr;
    check(cudaLibraryGetKernel(&kernel, library, cubin.symbol.c_str()), "finding a kernel");
    // Loading is lazy, and would otherwise be billed to the first launch.
    cudaFuncAttributes attributes{};
    check(cudaFuncGetAttributes(&attributes, kernel), "loading a kernel");
    add(cubin.expression, kernel);
  }
}

void CubinBackend::fft(const runtime::Fft& shape, void* data, runtime::Stream stream) {
  if (!fft_plans().usable()) fft_plans().use(load_cufft());
  CudaBackend::fft(shape, data, stream);
}

}  // namespace gtune
