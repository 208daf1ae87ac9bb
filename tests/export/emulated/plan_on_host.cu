// Compiles add's exported header with the host's compiler in place of nvcc.
#include <cuda_runtime_api.h>

// The harness defines these macros itself.
#undef __global__
#undef __launch_bounds__

#include "tests/kernels/harness/registry.hpp"

// The header holds only the GPU's form of the intrinsics. The host's form comes from the source tree, and
// these guards then keep the header from defining the same names again.
#include "kernels/common/intrinsics.cuh"
#define GTUNE_KERNELS_COMMON_INTRINSICS_CUH
#define GTUNE_KERNELS_COMMON_PORTABLE_HPP

// The header includes these, and they must not see __CUDACC__.
#include <atomic>
#include <cmath>
#include <condition_variable>
#include <mutex>
#include <thread>

#define __CUDACC__
#include "add_tuned.h"
#undef __CUDACC__

#include "tests/export/add/plan.hpp"
#include "tests/export/bridge.hpp"

#define GTUNE_ADD_KERNELS(Pixel)                    \
  GTUNE_HOST_KERNEL(gtune::add::plain<Pixel>);      \
  GTUNE_HOST_KERNEL(gtune::add::vectors<Pixel, 1>); \
  GTUNE_HOST_KERNEL(gtune::add::vectors<Pixel, 2>); \
  GTUNE_HOST_KERNEL(gtune::add::vectors<Pixel, 4>)

GTUNE_ADD_KERNELS(unsigned char);
GTUNE_ADD_KERNELS(float);

namespace exported {

bool is_exported_with_winners() { return EXPORTED_WITH_WINNERS != 0; }

/// Only u8 and f32 are instantiated, so that this file compiles sooner.
std::unique_ptr<AnyPlan> make_add_plan(Pixel pixel, int width, int height, std::int64_t batch) {
  using gtune::add::kWinners;
  using gtune::add::Plan;
  if (pixel == Pixel::kF32) return bridge<float, float, true>(Plan<float>{width, height, batch}, kWinners);
  if (pixel != Pixel::kU8) return nullptr;
  return bridge<unsigned char, unsigned char, true>(Plan<unsigned char>{width, height, batch}, kWinners);
}

}  // namespace exported
