// The Plan of an exported header.
#pragma once

#include "kernels/runtime/family_plan.hpp"
#include "kernels/smooth/tile_fit.hpp"

namespace gtune::smooth {

/// The settings on which a winner's speed depends.
struct Kind {
  Arithmetic arithmetic;
  int rounds;

  bool operator==(const Kind& other) const {
    return arithmetic == other.arithmetic && rounds == other.rounds;
  }
};

GTUNE_DECLARE_WINNERS(Kind);

/// How unsigned char pixels are averaged. kMatlab saturates the sum at 255, as MATLAB's uint8 does.
enum class Rounding : std::uint8_t { kNearest, kMatlab };

/// Smooths batches of row-major images of unsigned char, __half, float or double.
template <class Pixel>
class Plan : public runtime::TypedPlan<Pixel, Pixel> {
 public:
  Plan(int width, int height, int rounds = 10, std::int64_t batch = 1, Rounding rounding = Rounding::kNearest)
      : runtime::TypedPlan<Pixel, Pixel>{batch} {
    if (!runtime::is_valid_size(width, height) || rounds < 0) return;
    const Problem problem{arithmetic_of(runtime::pixel_type<Pixel>(), rounding == Rounding::kMatlab), width,
                          height, rounds};
    this->prepare(width, height, options_for(problem, batch),
                  job_of(problem, default_tuning(problem.arithmetic)), compiled_in<Pixel>());
  }

 private:
  static std::vector<runtime::Option> options_for(const Problem& problem, std::int64_t batch) {
    int device = 0;
    runtime::Gpu gpu;
    // `prepare` reports why there is no GPU.
    if (batch < 1 || cudaGetDevice(&device) != cudaSuccess ||
        runtime::describe_gpu(device, gpu) != cudaSuccess)
      return {};
    const std::vector<Tuned> rows = tuned();
    const Kind kind{problem.arithmetic, problem.rounds};
    const auto gives_way = [&](const Tuned& row) {
      return row.option.memory == Memory::kDevice &&
             std::any_of(rows.begin(), rows.end(), [&](const Tuned& other) {
               return other.option.memory == Memory::kDevice &&
                      other.tuning.variant == Variant::kRegisterStrip && other.key == kind &&
                      strips_replace(other.option.tuned, row.option.tuned,
                                     {"", 0, problem.width, problem.height, batch}, gpu);
             });
    };
    return options_from(rows, kind, [&](const Tuned& row) -> std::optional<runtime::Job> {
      if (row.key.arithmetic != problem.arithmetic || !fits(problem, row.tuning) || gives_way(row)) return {};
      if (!row.option.same_settings && !is_deep_enough(problem, row.tuning)) return {};
      const runtime::Situation& own = row.option.tuned;
      const bool is_as_tuned =
          own.width == problem.width && own.height == problem.height && own.batch == batch;
      if (row.option.memory != Memory::kDevice || is_as_tuned) return job_of(problem, row.tuning);
      return fitted_job(problem, fitted_to(problem, batch, gpu, row.tuning), row.tuning);
    });
  }
};

}  // namespace gtune::smooth
