#include "tuner/gpu/cubin_backend.hpp"

#include <dlfcn.h>

#include <array>

#include "tuner/gpu/cuda_check.hpp"

namespace gtune {
namespace {

/// The few calls of cuFFT that gtune makes. The library is 280 MB, so it is no build dependency.
class Cufft {
 public:
  static const Cufft& get() {
    static const Cufft library;
    return library;
  }

  static constexpr int kComplexToComplex = 0x29;
  static constexpr int kForward = -1;

  int (*plan_many)(int*, int, int*, int*, int, int, int*, int, int, int, int) = nullptr;
  int (*set_stream)(int, cudaStream_t) = nullptr;
  int (*execute)(int, void*, void*, int) = nullptr;
  int (*destroy)(int) = nullptr;

 private:
  Cufft() {
    void* library = dlopen(CUDART_VERSION >= 13000 ? "libcufft.so.12" : "libcufft.so.11", RTLD_NOW);
    if (library == nullptr)
      throw CudaError{cudaErrorNotSupported, std::string{"loading cuFFT ("} + dlerror() + ")"};
    const auto find = [&]<class Function>(Function*& function, const char* name) {
      function = reinterpret_cast<Function*>(dlsym(library, name));
    };
    find(plan_many, "cufftPlanMany");
    find(set_stream, "cufftSetStream");
    find(execute, "cufftExecC2C");
    find(destroy, "cufftDestroy");
  }
};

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
  const Cufft& cufft = Cufft::get();
  const std::tuple key{shape.width, shape.height, shape.batch, stream};
  if (!plans_.contains(key)) {
    int plan = 0;
    std::array sides{shape.height, shape.width};
    if (cufft.plan_many(&plan, 2, sides.data(), nullptr, 1, 0, nullptr, 1, 0, Cufft::kComplexToComplex,
                        shape.batch) != 0) {
      return note(cudaErrorNotSupported);
    }
    plans_[key] = plan;
  }
  const int plan = plans_[key];
  if (cufft.set_stream(plan, stream) != 0 || cufft.execute(plan, data, data, Cufft::kForward) != 0)
    note(cudaErrorUnknown);
}

void CubinBackend::release_plans() {
  for (const auto& [key, plan] : plans_) Cufft::get().destroy(plan);
  plans_.clear();
}

}  // namespace gtune
