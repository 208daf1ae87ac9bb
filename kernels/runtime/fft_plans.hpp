// cuFFT's plans, kept from call to call.
#pragma once

#include <map>
#include <tuple>

#include "kernels/runtime/backend.hpp"
#include "kernels/runtime/handles.hpp"

namespace gtune::runtime {

/// The cuFFT functions that gtune calls. They are pointers, so that only programs that use cuFFT must link or
/// load it. Each returns 0 for success.
struct Cufft {
  static constexpr int kComplexFloats = 0x29;
  static constexpr int kComplexDoubles = 0x69;

  /// The plan has no work area of its own.
  int (*plan)(int* plan, int* sides, int type, int batch, std::size_t* work_bytes) = nullptr;
  int (*execute)(int plan, int type, void* data, void* work, int direction, cudaStream_t stream) = nullptr;
  int (*destroy)(int plan) = nullptr;
};

/// cuFFT cannot create a plan during stream capture, so all data of one shape shares a plan. Each chunk in
/// flight needs its own work area, so work areas are looked up by the address of the data.
class FftPlans {
 public:
  FftPlans() = default;
  FftPlans(const FftPlans&) = delete;
  FftPlans& operator=(const FftPlans&) = delete;
  ~FftPlans() {
    for (const auto& [key, plan] : plans_) cufft_.destroy(plan.handle);
  }

  void use(const Cufft& cufft) { cufft_ = cufft; }
  [[nodiscard]] bool usable() const { return cufft_.plan != nullptr; }

  cudaError_t transform(const Fft& shape, void* data, cudaStream_t stream) {
    if (!usable()) return cudaErrorNotSupported;
    const int type = shape.in_doubles ? Cufft::kComplexDoubles : Cufft::kComplexFloats;
    const Key key{shape.width, shape.height, shape.batch, type};
    if (plans_.count(key) == 0) {
      Plan plan;
      int sides[] = {shape.height, shape.width};
      constexpr int kAllocationFailed = 2;
      if (const int failure = cufft_.plan(&plan.handle, sides, type, shape.batch, &plan.work_bytes);
          failure != 0)
        return failure == kAllocationFailed ? cudaErrorMemoryAllocation : cudaErrorNotSupported;
      plans_[key] = plan;
    }
    Plan& plan = plans_[key];
    Allocation& work = plan.work_areas[reinterpret_cast<std::uintptr_t>(data)];
    if (!work) GTUNE_TRY(allocate_on_gpu(work, plan.work_bytes + 1));
    const int direction = shape.inverse ? 1 : -1;
    return cufft_.execute(plan.handle, type, data, work.get(), direction, stream) == 0 ? cudaSuccess
                                                                                       : cudaErrorUnknown;
  }

  /// Frees the work areas of the data in this memory range, because they can be as large as the data. Also
  /// frees the plans that become unused.
  void release_within(const std::byte* memory, std::size_t bytes) {
    const auto begin = reinterpret_cast<std::uintptr_t>(memory);
    for (auto entry = plans_.begin(); entry != plans_.end();) {
      auto& areas = entry->second.work_areas;
      areas.erase(areas.lower_bound(begin), areas.lower_bound(begin + bytes));
      if (areas.empty()) cufft_.destroy(entry->second.handle);
      entry = areas.empty() ? plans_.erase(entry) : std::next(entry);
    }
  }

 private:
  using Key = std::tuple<int, int, int, int>;

  struct Plan {
    int handle = 0;
    std::size_t work_bytes = 0;
    std::map<std::uintptr_t, Allocation> work_areas;
  };

  Cufft cufft_;
  std::map<Key, Plan> plans_;
};

}  // namespace gtune::runtime
