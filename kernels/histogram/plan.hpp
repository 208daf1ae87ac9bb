// The Plan of an exported header.
#pragma once

#include "kernels/histogram/enqueue.hpp"
#include "kernels/runtime/family_plan.hpp"

namespace gtune::histogram {

GTUNE_DECLARE_WINNERS(Content);

/// Writes 256 counts for each image of a batch. `content` only chooses the kernel. The counts are correct for
/// any image.
class Plan : public runtime::TypedPlan<unsigned, unsigned char> {
 public:
  Plan(int width, int height, std::int64_t batch = 1, Content content = Content::kPhoto) : TypedPlan{batch} {
    const Problem problem{std::int64_t{width} * height};
    if (!runtime::is_valid_size(width, height) || problem.pixels > kMaxPixels) return;
    const auto job_for = [&](const Tuned& row) { return job_of(problem, row.tuning); };
    prepare(width, height, options_from(tuned(), content, job_for), job_of(problem, default_tuning(problem)),
            compiled_in<unsigned char>());
  }
};

}  // namespace gtune::histogram
