// Which of an exported header's winners a Plan may choose from.
#pragma once

#include "kernels/reduce/enqueue.hpp"
#include "kernels/runtime/planner.hpp"

namespace gtune::reduce {

using runtime::Memory;

/// With kOn, an image's result has the same bits in all calls of all plans that are made alike.
enum class Determinism : std::uint8_t { kOff, kOn };

/// One winner in an exported header.
struct Tuned {
  Problem problem;
  Determinism determinism;
  Tuning tuning;
  runtime::Option option;
};

struct Choices {
  std::vector<Tuned> rows;
  Tuning fallback;
};

inline bool can_serve(const Tuned& row, const Problem& problem, std::int64_t batch, Determinism determinism) {
  if (row.problem.pixel != problem.pixel || row.problem.op != problem.op) return false;
  if (determinism == Determinism::kOn && !is_reproducible(problem, row.tuning)) return false;
  const bool same_length = row.problem.length == problem.length;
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
    return std::tuple{
        row.option.memory != Memory::kDevice, runtime::octaves_between(row.problem.length, problem.length),
        runtime::octaves_between(row.option.tuned.batch, batch), row.determinism != determinism};
  };
  const Tuning only = std::min_element(rows.begin(), rows.end(), [&](const Tuned& a, const Tuned& b) {
                        return distance(a) < distance(b);
                      })->tuning;
  keep([&](const Tuned& row) { return row.tuning == only; });
  return {std::move(rows), only};
}

}  // namespace gtune::reduce
