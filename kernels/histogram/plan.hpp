// The Plan of an exported header. The export defines `tuned` and `compiled_in`.
#pragma once

#include "kernels/histogram/content.hpp"
#include "kernels/histogram/enqueue.hpp"
#include "kernels/runtime/family_plan.hpp"

namespace gtune::histogram {

using runtime::Choice;
using runtime::Memory;
using Tuned = runtime::Tuned<Content, Tuning>;

inline std::vector<Tuned> tuned();
template <class Pixel>
std::vector<runtime::CompiledIn> compiled_in();

/// Writes 256 counts for each image of a batch. `content` only chooses the kernel. The counts are correct for
/// any image.
class Plan : public runtime::UnaryPlan<unsigned char, unsigned> {
 public:
  Plan(int width, int height, std::int64_t batch = 1, Content content = Content::kPhoto) : UnaryPlan{batch} {
    const std::int64_t pixels = std::int64_t{width} * height;
    if (!runtime::is_valid_size(width, height) || pixels > kMaxPixels) return;
    const auto job_for = [&](const Tuned& row) { return job_of(pixels, row.tuning); };
    prepare(width, height, options_from(tuned(), content, job_for), job_of(pixels, default_tuning(pixels)),
            compiled_in<unsigned char>());
  }
};

}  // namespace gtune::histogram
