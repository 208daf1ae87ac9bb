// cuFFT's plans, kept from call to call.
#pragma once

#include <map>
#include <tuple>

#include "kernels/runtime/backend.hpp"
#include "kernels/runtime/handles.hpp"

namespace gtune::runtime {

/// The few calls of cuFFT that gtune makes, so that only those who ask for the library link or load it.
/// Each returns 0 for success.
struct Cufft {
  static constexpr int kComplexFloats = 0x29;
  static constexpr int kComplexDoubles = 0x69;

  int (*plan)(int* plan, int* sides, int type, int batch) = nullptr;
  int (*execute)(int plan, int type, void* data, int direction, cudaStream_t stream) = nullptr;
  int (*destroy)(int plan) = nullptr;
};

class FftPlans {
 public:
  FftPlans() = default;
  FftPlans(const FftPlans&) = delete;
  FftPlans& operator=(const FftPlans&) = delete;
  ~FftPlans() {
    for (const auto& [key, plan] : plans_) cufft_.destroy(plan);
  }

  void use(const Cufft& cufft) { cufft_ = cufft; }
  [[nodiscard]] bool usable() const { return cufft_.plan != nullptr; }

  cudaError_t transform(const Fft& shape, void* data, cudaStream_t stream) {
    if (!usable()) return cudaErrorNotSupported;
    const int type = shape.in_doubles ? Cufft::kComplexDoubles : Cufft::kComplexFloats;
    const Key key{shape.width, shape.height, shape.batch, type, reinterpret_cast<std::uintptr_t>(data)};
    if (plans_.count(key) == 0) {
      int plan = 0;
      int sides[] = {shape.height, shape.width};
      constexpr int kAllocationFailed = 2;
      if (const int failure = cufft_.plan(&plan, sides, type, shape.batch); failure != 0)
        return failure == kAllocationFailed ? cudaErrorMemoryAllocation : cudaErrorNotSupported;
      plans_[key] = plan;
    }
    const int direction = shape.inverse ? 1 : -1;
    return cufft_.execute(plans_[key], type, data, direction, stream) == 0 ? cudaSuccess : cudaErrorUnknown;
  }

  /// Destroys those for data in this memory, since their work areas can be as large.
  void release_within(const std::byte* memory, std::size_t bytes) {
    for (auto entry = plans_.begin(); entry != plans_.end();) {
      const std::uintptr_t offset =
          std::get<std::uintptr_t>(entry->first) - reinterpret_cast<std::uintptr_t>(memory);
      if (offset < bytes) cufft_.destroy(entry->second);
      entry = offset < bytes ? plans_.erase(entry) : std::next(entry);
    }
  }

 private:
  /// With the data's address, since a plan has one work area and each chunk in flight needs its own.
  using Key = std::tuple<int, int, int, int, std::uintptr_t>;

  Cufft cufft_;
  std::map<Key, int> plans_;
};

}  // namespace gtune::runtime
