// The launcher of an exported header. The export defines `tuned` and `compiled_in`.
#pragma once

#include "kernels/conv/gaussian.hpp"
#include "kernels/enhance/enqueue.hpp"
#include "kernels/runtime/plan.hpp"

namespace gtune::enhance {

using runtime::Choice;
using runtime::Memory;

/// A row of the table of winners, as code.
struct Tuned {
  Kind kind;
  Tuning tuning;
  runtime::Option option;
};

inline std::vector<Tuned> tuned();
template <class Pixel>
std::vector<runtime::CompiledIn> compiled_in();

/// Filters each frame of a batch, and then sends it through a curve.
class Plan : public runtime::UnaryPlan<unsigned char, unsigned char> {
 public:
  /// smooth's ten rounds, and then equalisation.
  Plan(int width, int height, std::int64_t batch = 1) : Plan{width, height, Chain{}, batch} {}

  Plan(int width, int height, const Chain& chain, std::int64_t batch = 1) : UnaryPlan{batch} {
    const Problem problem{width, height, chain};
    if (!is_valid(problem)) return;
    prepare(width, height, options_for(problem), job_of(problem, default_tuning(problem)),
            compiled_in<unsigned char>());
  }

 private:
  static bool is_valid(const Problem& problem) {
    const Chain& chain = problem.chain;
    return runtime::is_valid_size(problem.width, problem.height) &&
           problem.pixels() <= histogram::kMaxPixels && (!chain.filter || conv::is_valid(*chain.filter)) &&
           chain.border <= conv::Border::kSymmetric && chain.rounds >= 0 && chain.curve.rule < Rule::kInvalid;
  }

  static std::vector<runtime::Option> options_for(const Problem& problem) {
    const Kind kind = kind_of(problem);
    std::vector<runtime::Option> options;
    for (Tuned& row : tuned()) {
      row.option.same_settings = row.kind == kind;
      if (!row.option.same_settings && !is_good_guess(problem, row.tuning)) continue;
      row.option.job = job_of(problem, row.tuning);
      options.push_back(std::move(row.option));
    }
    return options;
  }
};

}  // namespace gtune::enhance
