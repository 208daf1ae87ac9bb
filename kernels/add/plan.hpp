// The launcher of an exported header. The export defines `tuned` and `compiled_in`.
#pragma once

#include "kernels/add/enqueue.hpp"
#include "kernels/runtime/plan.hpp"

namespace gtune::add {

using runtime::Choice;
using runtime::Memory;

/// A row of the table of winners, as code.
struct Tuned {
  ElementType pixel;
  Tuning tuning;
  runtime::Option option;
};

inline std::vector<Tuned> tuned();
/// A template, so that a program compiles only the kernels of the pixel types that it uses.
template <class Pixel>
std::vector<runtime::CompiledIn> compiled_in();

/// c = a + b on batches of images of unsigned char (saturating), __half, float or double.
template <class Pixel>
class Plan : public runtime::PlanBase {
 public:
  Plan(int width, int height, std::int64_t batch = 1) : PlanBase{batch} {
    if (!runtime::is_valid_size(width, height)) return;
    const Problem problem{runtime::pixel_type<Pixel>(), std::int64_t{width} * height};
    prepare(width, height, options_for(problem), job_of(problem, {}), compiled_in<Pixel>());
  }

  /// One batch that is on the GPU. Asynchronous, and can be captured in a graph.
  cudaError_t run(const Pixel* a, const Pixel* b, Pixel* c, cudaStream_t stream = nullptr) {
    return run_on_gpu(buffers(a, b, c), stream);
  }

  /// Any number of images in pageable, pinned or managed memory. Waits for the result.
  cudaError_t run_host(const Pixel* a, const Pixel* b, Pixel* c, std::int64_t frames) {
    return run_from_host(buffers(a, b, c), frames);
  }
  cudaError_t run_host(const Pixel* a, const Pixel* b, Pixel* c) { return run_host(a, b, c, batch()); }

 private:
  static runtime::Buffers buffers(const Pixel* a, const Pixel* b, Pixel* c) {
    return {{reinterpret_cast<const std::byte*>(a), reinterpret_cast<const std::byte*>(b)},
            {reinterpret_cast<std::byte*>(c)}};
  }

  static std::vector<runtime::Option> options_for(const Problem& problem) {
    std::vector<runtime::Option> options;
    for (Tuned& row : tuned()) {
      if (row.pixel != problem.pixel) continue;
      row.option.same_settings = true;
      row.option.job = job_of(problem, row.tuning);
      options.push_back(std::move(row.option));
    }
    return options;
  }
};

}  // namespace gtune::add
