#pragma once

#include <random>

#include "kernels/smooth/family.hpp"
#include "kernels/smooth/problem.hpp"
#include "tests/kernels/harness/run_job.hpp"

namespace gtune::smooth {

struct Shape {
  int width = 0;
  int height = 0;
  int batch = 1;
};

inline Workload workload_of(Arithmetic arithmetic, const Shape& shape, int rounds) {
  constexpr std::array kPrecisions{ElementType::kU8, ElementType::kU8, ElementType::kF16, ElementType::kF32,
                                   ElementType::kF64};
  Workload workload{"smooth",
                    {shape.width, shape.height},
                    kPrecisions.at(static_cast<std::size_t>(arithmetic)),
                    shape.batch,
                    {{"rounds", rounds}}};
  if (arithmetic == Arithmetic::kMatlabU8) workload.settings["arithmetic"] = "matlab";
  return workload;
}

/// Noise without u8's bands, whose flatness could hide a misplaced pixel of a small image. MATLAB's is dark,
/// since bright images saturate to a flat 51.
inline harness::Batch telling_inputs(const Workload& workload) {
  harness::Batch inputs = harness::random_inputs(family(), workload);
  if (workload.precision != ElementType::kU8) return inputs;
  const unsigned levels = workload.settings.contains("arithmetic") ? 85 : 256;
  std::minstd_rand random;
  for (std::byte& pixel : inputs[0]) pixel = static_cast<std::byte>(random() % levels);
  return inputs;
}

}  // namespace gtune::smooth
