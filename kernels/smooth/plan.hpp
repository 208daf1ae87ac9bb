// The launcher of an exported header. The export defines `tuned` and `compiled_in`.
#pragma once

#include "kernels/runtime/plan.hpp"
#include "kernels/smooth/tile_fit.hpp"

namespace gtune::smooth {

using runtime::Choice;
using runtime::Memory;

/// A row of the table of winners, as code.
struct Tuned {
  Problem problem;
  Tuning tuning;
  runtime::Option option;
};

inline std::vector<Tuned> tuned();
/// A template, so that a program compiles only the kernels of the pixel types that it uses.
template <class Pixel>
std::vector<runtime::CompiledIn> compiled_in();

/// How unsigned char pixels are averaged. kMatlab saturates the sum at 255, as MATLAB's uint8 does.
enum class Rounding : std::uint8_t { kNearest, kMatlab };

/// Smooths batches of row-major images of unsigned char, __half, float or double.
template <class Pixel>
class Plan : public runtime::UnaryPlan<Pixel, Pixel> {
 public:
  Plan(int width, int height, int rounds = 10, std::int64_t batch = 1, Rounding rounding = Rounding::kNearest)
      : runtime::UnaryPlan<Pixel, Pixel>{batch} {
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
    const auto gives_way = [&](const Tuned& row) {
      return row.option.memory == Memory::kDevice &&
             std::any_of(rows.begin(), rows.end(), [&](const Tuned& other) {
               return other.option.memory == Memory::kDevice &&
                      other.tuning.variant == Variant::kRegisterStrip &&
                      other.problem.arithmetic == problem.arithmetic &&
                      other.problem.rounds == problem.rounds &&
                      strips_stand_in(other.option.tuned, row.option.tuned,
                                      {"", 0, problem.width, problem.height, batch}, gpu);
             });
    };
    std::vector<runtime::Option> options;
    for (Tuned row : rows) {
      if (row.problem.arithmetic != problem.arithmetic || !fits(problem, row.tuning) || gives_way(row))
        continue;
      row.option.same_settings = row.problem.rounds == problem.rounds;
      if (!row.option.same_settings && !is_deep_enough(problem, row.tuning)) continue;
      const runtime::Situation& own = row.option.tuned;
      const bool is_as_tuned =
          own.width == problem.width && own.height == problem.height && own.batch == batch;
      row.option.job = row.option.memory != Memory::kDevice || is_as_tuned
                           ? job_of(problem, row.tuning)
                           : fitted_job(problem, fitted_to(problem, batch, gpu, row.tuning), row.tuning);
      options.push_back(std::move(row.option));
    }
    return options;
  }
};

}  // namespace gtune::smooth
