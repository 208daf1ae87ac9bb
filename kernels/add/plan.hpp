// The Plan of an exported header.
#pragma once

#include "kernels/add/enqueue.hpp"
#include "kernels/runtime/family_plan.hpp"

namespace gtune::add {

GTUNE_DECLARE_WINNERS(ElementType);

/// Computes c = a + b on batches of images of unsigned char (saturating), __half, float or double.
template <class Pixel>
class Plan : public runtime::TypedPlan<Pixel, Pixel, Pixel> {
 public:
  Plan(int width, int height, std::int64_t batch = 1) : runtime::TypedPlan<Pixel, Pixel, Pixel>{batch} {
    if (!runtime::is_valid_size(width, height)) return;
    const Problem problem{runtime::pixel_type<Pixel>(), std::int64_t{width} * height};
    const auto job_for = [&](const Tuned& row) {
      return row.key == problem.pixel ? std::optional{job_of(problem, row.tuning)} : std::nullopt;
    };
    this->prepare(width, height, options_from(tuned(), problem.pixel, job_for), job_of(problem, {}),
                  compiled_in<Pixel>());
  }
};

}  // namespace gtune::add
