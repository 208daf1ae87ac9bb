// The Plan of an exported header. The export defines `tuned` and `compiled_in`.
#pragma once

#include "kernels/reduce/choices.hpp"
#include "kernels/runtime/plan.hpp"

namespace gtune::reduce {

using runtime::Choice;

inline std::vector<Tuned> tuned();
template <class Pixel>
std::vector<runtime::CompiledIn> compiled_in();

template <class Pixel>
using SumOf = std::conditional_t<sizeof(Pixel) == 1, std::uint64_t,
                                 std::conditional_t<sizeof(Pixel) == 2, float, Pixel>>;
template <class Pixel, Op Which>
using ResultOf = std::conditional_t<Which == Op::kSum, SumOf<Pixel>, Pixel>;

/// Gives one result for each image of unsigned char, __half, float or double.
template <class Pixel, Op Which = Op::kSum>
class Plan : public runtime::UnaryPlan<Pixel, ResultOf<Pixel, Which>> {
 public:
  using Result = ResultOf<Pixel, Which>;

  Plan(int width, int height, std::int64_t batch = 1, Determinism determinism = Determinism::kOff)
      : runtime::UnaryPlan<Pixel, Result>{batch} {
    const Problem problem{runtime::pixel_type<Pixel>(), Which, std::int64_t{width} * height};
    if (!runtime::is_valid_size(width, height) || problem.length > kMaxLength || batch < 1) return;
    Choices choices = choices_for(tuned(), problem, batch, determinism);
    std::vector<runtime::Option> options;
    for (Tuned& row : choices.rows) {
      row.option.same_settings = row.determinism == determinism;
      row.option.job = job_of(problem, row.tuning);
      options.push_back(std::move(row.option));
    }
    this->prepare(width, height, std::move(options), job_of(problem, choices.fallback), compiled_in<Pixel>());
  }
};

}  // namespace gtune::reduce
