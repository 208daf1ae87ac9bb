// The launcher of an exported header. The export defines `tuned` and `compiled_in`.
#pragma once

#include "kernels/histogram/content.hpp"
#include "kernels/histogram/enqueue.hpp"
#include "kernels/runtime/plan.hpp"

namespace gtune::histogram {

using runtime::Choice;
using runtime::Memory;

/// A row of the table of winners, as code.
struct Tuned {
  Content content;
  Tuning tuning;
  runtime::Option option;
};

inline std::vector<Tuned> tuned();
template <class Pixel>
std::vector<runtime::CompiledIn> compiled_in();

/// Writes 256 counts for each image of a batch. `content` only chooses the kernel; any image is counted
/// right.
class Plan : public runtime::UnaryPlan<unsigned char, unsigned> {
 public:
  Plan(int width, int height, std::int64_t batch = 1, Content content = Content::kPhoto) : UnaryPlan{batch} {
    const std::int64_t pixels = std::int64_t{width} * height;
    if (!runtime::is_valid_size(width, height) || pixels > kMaxPixels) return;
    std::vector<runtime::Option> options;
    for (Tuned& row : tuned()) {
      row.option.same_settings = row.content == content;
      row.option.job = job_of(pixels, row.tuning);
      options.push_back(std::move(row.option));
    }
    prepare(width, height, std::move(options), job_of(pixels, default_tuning(pixels)),
            compiled_in<unsigned char>());
  }
};

}  // namespace gtune::histogram
