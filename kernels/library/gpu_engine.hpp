// Puts an exported Plan behind the C calls.
#pragma once

#include <cuda_fp16.h>

#include "kernels/library/engine.hpp"
#include "kernels/runtime/plan.hpp"

namespace gtune::library {

inline void check(cudaError_t status) {
  if (status == cudaSuccess) return;
  static_cast<void>(cudaGetLastError());
  const std::string cause = cudaGetErrorString(status);
  switch (status) {
    case cudaErrorMemoryAllocation:
      throw Error{GTUNE_OUT_OF_MEMORY, "the GPU, or the host's pinned memory, is full"};
    case cudaErrorInvalidDevice:
      throw Error{GTUNE_INVALID_ARGUMENT, "the plan was made for another GPU than the current one"};
    case cudaErrorNoKernelImageForDevice:
    case cudaErrorUnsupportedPtxVersion:
      throw Error{GTUNE_FAILED, cause + "; build with this GPU's number in CMAKE_CUDA_ARCHITECTURES"};
    default:
      throw Error{GTUNE_FAILED, "CUDA failed: " + cause};
  }
}

inline void require_gpu() {
  constexpr const char* kForked =
      "CUDA cannot be used in a process that was forked after its parent had used it";
  int count = 0;
  const cudaError_t status = cudaGetDeviceCount(&count);
  if (status == cudaSuccess) {
    // A child inherits the runtime's answer from its parent.
    static const runtime::OwningProcess first_user;
    if (first_user.is_current()) return;
    throw Error{GTUNE_NO_CARD, kForked};
  }
  static_cast<void>(cudaGetLastError());
  if (status == cudaErrorInitializationError)
    throw Error{GTUNE_NO_CARD, std::string{"the driver could not be initialised; "} + kForked};
  int driver = 0;
  static_cast<void>(cudaDriverGetVersion(&driver));
  throw Error{GTUNE_NO_CARD, driver == 0 ? "no NVIDIA driver is installed" : cudaGetErrorString(status)};
}

inline cudaPointerAttributes place_of(const void* address) {
  cudaPointerAttributes attributes{};
  check(cudaPointerGetAttributes(&attributes, address));
  return attributes;
}

template <class Plan, class In, class Out, int Inputs>
class GpuEngine final : public Engine {
 public:
  explicit GpuEngine(Plan plan) : plan_{std::move(plan)} {
    check(plan_.status());
    check(cudaGetDevice(&gpu_));
  }

  void run(const Operands& data, std::int64_t frames) override {
    const cudaError_t status =
        with_pointers(data, [&](auto... all) { return plan_.run_host(all..., frames); });
    if (status == cudaErrorInvalidValue) {
      for (const void* address : addresses_in(data))
        require(place_of(address).type != cudaMemoryTypeDevice,
                "run takes host memory; give GPU memory to run_device");
    }
    check(status);
  }

  void run_device(const Operands& data, void* stream) override {
    // A kernel that reached for other memory would ruin the caller's context.
    for (const void* address : addresses_in(data)) {
      const cudaPointerAttributes place = place_of(address);
      require(place.type != cudaMemoryTypeUnregistered,
              "run_device takes GPU memory; give host memory to run");
      require(place.type != cudaMemoryTypeDevice || place.device == gpu_,
              "a buffer lies on another GPU than the plan's");
    }
    check(with_pointers(data,
                        [&](auto... all) { return plan_.run(all..., static_cast<cudaStream_t>(stream)); }));
  }

 private:
  static std::array<const void*, Inputs + 1> addresses_in(const Operands& data) {
    if constexpr (Inputs == 2) {
      return {data.in, data.second, data.out};
    } else {
      return {data.in, data.out};
    }
  }

  template <class Call>
  static cudaError_t with_pointers(const Operands& data, const Call& call) {
    const auto* in = reinterpret_cast<const In*>(data.in);
    auto* out = reinterpret_cast<Out*>(data.out);
    if constexpr (Inputs == 2) {
      return call(in, reinterpret_cast<const In*>(data.second), out);
    } else {
      return call(in, out);
    }
  }

  Plan plan_;
  int gpu_ = 0;
};

template <class In, class Out, int Inputs = 1, class Plan, class Winner>
std::unique_ptr<Engine> gpu_engine(Plan plan, const Winner* winners) {
  const int row = plan.choice().winner;
  std::unique_ptr<Engine> engine = std::make_unique<GpuEngine<Plan, In, Out, Inputs>>(std::move(plan));
  int device = 0;
  cudaDeviceProp gpu{};
  check(cudaGetDevice(&device));
  check(cudaGetDeviceProperties(&gpu, device));
  engine->description = std::string{gpu.name} + ", with " +
                        (row < 0 ? "the default kernel"
                                 : "the winner of " + std::to_string(winners[row].width) + "x" +
                                       std::to_string(winners[row].height) + " on " + winners[row].device);
  return engine;
}

/// Calls `make` with a value of the pixel's type.
template <class Make>
std::unique_ptr<Engine> for_pixel(gtune_pixel pixel, const Make& make) {
  require_gpu();
  if (pixel == GTUNE_U8) return make(static_cast<unsigned char>(0));
  if (pixel == GTUNE_F16) return make(__half{});
  return pixel == GTUNE_F32 ? make(0.0F) : make(0.0);
}

}  // namespace gtune::library
