// The Plan of an exported header.
#pragma once

#include "kernels/reduce/enqueue.hpp"
#include "kernels/runtime/family_plan.hpp"

namespace gtune::reduce {

/// With kOn, an image's result has the same bits in all calls of all plans that are made alike.
enum class Determinism : std::uint8_t { kOff, kOn };

/// The settings on which a winner's speed depends.
struct Kind {
  Problem problem;
  Determinism determinism;
};

GTUNE_DECLARE_WINNERS(Kind);

/// The winners from which a Plan may choose.
struct Choices {
  std::vector<Tuned> rows;
  Tuning fallback;
};

inline bool can_serve(const Tuned& row, const Problem& problem, std::int64_t batch, Determinism determinism) {
  if (row.key.problem.pixel != problem.pixel || row.key.problem.op != problem.op) return false;
  if (determinism == Determinism::kOn && !is_reproducible(problem, row.tuning)) return false;
  const bool same_length = row.key.problem.length == problem.length;
  if (row.option.memory == Memory::kDevice)
    return (same_length && row.option.tuned.batch == batch) || is_in_proportion(problem, row.tuning, batch);
  // Each call on host memory has its own number of frames, which may be millions.
  return same_length ||
         (is_in_proportion(problem, row.tuning, batch) && is_in_proportion(problem, row.tuning, 1 << 20));
}

/// Different tunings add in different orders, so a deterministic sum uses a single tuning. It takes the
/// winner that is nearest in size and batch among those tuned on GPU memory, whichever GPU that was.
inline Choices choices_for(std::vector<Tuned> rows, const Problem& problem, std::int64_t batch,
                           Determinism determinism) {
  const auto keep = [&](const auto& wanted) {
    rows.erase(std::remove_if(rows.begin(), rows.end(), std::not_fn(wanted)), rows.end());
  };
  keep([&](const Tuned& row) { return can_serve(row, problem, batch, determinism); });
  if (determinism == Determinism::kOff || !order_matters(problem) || rows.empty())
    return {std::move(rows), default_tuning(problem)};

  const auto distance = [&](const Tuned& row) {
    return std::tuple{row.option.memory != Memory::kDevice,
                      runtime::octaves_between(row.key.problem.length, problem.length),
                      runtime::octaves_between(row.option.tuned.batch, batch),
                      row.key.determinism != determinism};
  };
  const Tuning only = std::min_element(rows.begin(), rows.end(), [&](const Tuned& a, const Tuned& b) {
                        return distance(a) < distance(b);
                      })->tuning;
  keep([&](const Tuned& row) { return row.tuning == only; });
  return {std::move(rows), only};
}

template <class Pixel>
using SumOf = std::conditional_t<sizeof(Pixel) == 1, std::uint64_t,
                                 std::conditional_t<sizeof(Pixel) == 2, float, Pixel>>;
template <class Pixel, Op Which>
using ResultOf = std::conditional_t<Which == Op::kSum, SumOf<Pixel>, Pixel>;

/// Gives one result for each image of unsigned char, __half, float or double.
template <class Pixel, Op Which = Op::kSum>
class Plan : public runtime::TypedPlan<ResultOf<Pixel, Which>, Pixel> {
 public:
  using Result = ResultOf<Pixel, Which>;

  Plan(int width, int height, std::int64_t batch = 1, Determinism determinism = Determinism::kOff)
      : runtime::TypedPlan<Result, Pixel>{batch} {
    const Problem problem{runtime::pixel_type<Pixel>(), Which, std::int64_t{width} * height};
    if (!runtime::is_valid_size(width, height) || problem.length > kMaxLength || batch < 1) return;
    Choices choices = choices_for(tuned(), problem, batch, determinism);
    std::vector<runtime::Option> options;
    for (Tuned& row : choices.rows) {
      row.option.same_settings = row.key.determinism == determinism;
      row.option.job = job_of(problem, row.tuning);
      options.push_back(std::move(row.option));
    }
    this->prepare(width, height, std::move(options), job_of(problem, choices.fallback), compiled_in<Pixel>());
  }
};

}  // namespace gtune::reduce
