#pragma once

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
  constexpr std::array kPrecisions{Precision::kU8, Precision::kU8, Precision::kF16, Precision::kF32,
                                   Precision::kF64};
  Workload workload{"smooth",     shape.width,
                    shape.height, kPrecisions.at(static_cast<std::size_t>(arithmetic)),
                    shape.batch,  {{"rounds", rounds}}};
  if (arithmetic == Arithmetic::kMatlabU8) workload.settings["arithmetic"] = "matlab";
  return workload;
}

/// Random images. MATLAB's are dark: bright ones saturate to a flat 51, which would hide any mistake.
inline harness::Batch telling_inputs(const Workload& workload) {
  harness::Batch inputs = harness::random_inputs(family(), workload);
  if (workload.settings.contains("arithmetic")) {
    for (std::byte& pixel : inputs[0]) pixel = static_cast<std::byte>(static_cast<int>(pixel) / 3);
  }
  return inputs;
}

}  // namespace gtune::smooth
