#pragma once

#include <functional>

#include "tuner/gpu/verify/loaded_program.hpp"
#include "tuner/gpu/verify/test_data.hpp"

namespace gtune {

/// How a result is judged on one set of data.
struct Strictness {
  /// The answer is stored, so no reference can run again to show the effect of rounding.
  bool is_from_answer = false;
  bool is_timed_data = true;    ///< The user's own tolerances were written for the timed data.
  double timed_full_scale = 1;  ///< The output's largest value on the timed data.
};

/// `step` is the size of the perturbations from which the spreads were measured.
probes::Allowance allowance_for(const TestBuffer& buffer, ElementType type, const Survey& answer,
                                const Strictness& strictness, double step);

/// The relative size of the perturbation of each input. The least precise type among the buffers decides it.
double nudge_step(const Signature& signature, const TestData& data);

/// How far two runs of the reference may differ before any spread is known, as a multiple of the tolerance. A
/// different order of rounding stays within this limit, and a race does not.
double leeway_between_runs(ElementType type);

/// The largest magnitude, against which a trial's `error` is stated, or 1 if that is 0.
double full_scale_of(const GpuArray& answer, const Survey& survey, const GpuArrays& arrays);

/// Where one output differs from the expected output.
struct Mismatch {
  const TestBuffer* buffer = nullptr;
  std::size_t elements = 0;  ///< The number of elements that were compared.
  std::size_t wrong = 0;
  std::size_t where_untouched = 0;  ///< Wrong elements that the reference did not change.
  /// The remaining members describe the element that differs most.
  std::size_t index = 0;
  std::size_t item = 0;
  double actual = 0;
  double expected = 0;
  double tolerance = 0;
  bool is_untouched = false;  ///< The element has the same value as before the call.
};

/// "3 of 1000 elements of 'out' differ. The largest difference is 0.5, at index 7: ..."
std::string to_text(const Mismatch& mismatch);

struct OutputErrors {
  std::vector<Mismatch> mismatches;
  double error = 0;  ///< The largest difference, divided by the output's full scale.
};

/// The outputs of a call. They may repeat the data's items, and may be in any kind of memory.
struct Results {
  std::vector<std::span<std::byte>> outputs;
  bool is_on_gpu = true;
};
Results results_of(const SingleRun& run);

/// The reference's outputs on one set of data, with a tolerance for each element.
///
/// The initial tolerances follow from the elements' magnitudes. If a result fails, the reference runs again
/// on slightly perturbed data, which shows how far rounding can move each element. Most kernels never need
/// these extra runs.
class RightAnswer {
 public:
  using RunReference = std::function<SingleRun(const TestData&)>;

  struct Output {
    const TestBuffer* buffer = nullptr;
    GpuChange expected;
    Strictness strictness;
    Survey survey;
    double full_scale = 1;
    GpuArray allowances;
    GpuArray spreads;  ///< Has no memory until the tolerances are widened.
  };

  /// The caller sets the first three members of each of `outputs`.
  RightAnswer(GpuArrays& arrays, const TestDataMaker& maker, TestData data, std::vector<Output> outputs,
              double nudge_step, RunReference run);

  [[nodiscard]] const TestData& data() const { return data_; }
  [[nodiscard]] const std::vector<Output>& outputs() const { return outputs_; }

  OutputErrors judge(const Results& results);
  /// Compares with the current tolerances. With `between_runs`, for two runs of the reference, they are
  /// somewhat wider.
  [[nodiscard]] OutputErrors compare(const Results& results, bool between_runs = false) const;

  /// Whether this output would pass if it held zeros, or if the kernel left it unchanged.
  [[nodiscard]] bool passes_zeros(const Output& output) const;
  [[nodiscard]] bool passes_untouched(const Output& output) const;

 private:
  enum class Widening : std::uint8_t { kNone, kByNudges, kByScaling };

  [[nodiscard]] probes::Verdict verdict_on(const GpuArray& actual, const Output& output, double leeway,
                                           std::size_t first) const;
  [[nodiscard]] probes::Allowance rule_for(const Output& output) const;
  void set_allowances(Output& output);
  /// Widens the tolerances. Returns false if no way to widen them is left.
  bool widen();
  void spread_by_nudges();
  void spread_by_scaling();

  GpuArrays& arrays_;
  const TestDataMaker& maker_;
  TestData data_;
  std::vector<Output> outputs_;
  double nudge_step_;  ///< 0 if there is no floating-point input.
  RunReference run_;
  Widening widening_ = Widening::kNone;
};

/// Returns the large buffers of which at most the first half affects the result: inputs whose remaining
/// elements can be replaced with no effect, and in-out buffers whose remaining elements never change.
/// `answer` is for one item.
std::vector<Footprint> footprints_of(const RightAnswer& answer, const RightAnswer::RunReference& run,
                                     GpuArrays& arrays, bool with_fixed_integers);

}  // namespace gtune
