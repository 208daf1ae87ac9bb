#pragma once

#include "tuner/gpu/verify/right_answer.hpp"

namespace gtune {

/// Checks a user's kernels against the expected output, on the timed data and on other data.
class Verifier {
 public:
  /// `inputs` hold the timed data, for `distinct` items. Throws InputError if the data cannot distinguish a
  /// wrong kernel from a correct one.
  Verifier(const UserSetup& setup, std::uint64_t seed, GpuArrays& arrays,
           const std::vector<runtime::Allocation>& inputs, std::int64_t distinct, const Constants& constants,
           Heartbeat heartbeat);

  /// Checks the results of a call on the timed data, and records the outcome in `measurement`.
  void judge(const Results& results, Measurement& measurement);

  /// Runs the program on other data, and then resets only what the user's program is known to reset. The next
  /// call then shows whether the program relies on values that an earlier call left in its variables.
  void leave_stale_state(const LoadedProgram& program);

  /// A value kept from an earlier call may be correct for other data by chance, as when an iteration
  /// converges. So the program must also pass after a reset of each variable that the reference recomputes in
  /// every call.
  void judge_without_kept_results(const LoadedProgram& program, Measurement& measurement);

  CheckResult check(const CheckRequest& request);
  std::vector<Footprint> footprints(bool with_fixed_integers);

 private:
  SingleRun run(const LoadedProgram& program, Running whose, const TestData& data, std::byte blank,
                Reset reset = Reset::kAll) const;
  /// Without `reference`, only the user's stored answers are used.
  RightAnswer answer_on(const TestData& data, const LoadedProgram* reference, bool is_timed_data);
  [[nodiscard]] TestData other_data() const;

  /// Checks a second call, before which only this variable was reset.
  OutputErrors after_losing(const std::string& variable, const LoadedProgram& program, Running whose) const;

  void require_repeatable_reference();
  void require_informative_data();
  /// Why a kernel that writes zeros, or nothing, would pass. Empty if it would not.
  [[nodiscard]] std::string why_uninformative(const RightAnswer& answer) const;

  /// Why `answer` cannot be used as the expected output. Empty if it can.
  std::string why_unusable(RightAnswer& answer, const LoadedProgram& reference) const;
  /// The free inputs that can take this kind of data while the reference's output stays finite.
  const Variation& inputs_to_vary(DataKind kind);
  CheckResult check_rounds(const CheckRequest& request, const LoadedProgram& reference);
  [[nodiscard]] CheckResult failure_of(const OutputErrors& errors, const RightAnswer& answer,
                                       bool may_dispute) const;

  const TestPlan& plan_;
  GpuArrays& arrays_;
  const Constants& constants_;
  Heartbeat heartbeat_;
  Signature signature_;
  TestDataMaker maker_;
  std::optional<LoadedProgram> reference_;  ///< Absent if files give every answer.
  Reset reset_ = Reset::kDeclared;          ///< The reset that the reference needs between two calls.
  std::optional<RightAnswer> answer_;       ///< The expected output on the timed data.
  std::set<std::string> made_anew_;         ///< The variables whose old contents the reference does not need.
  std::map<DataKind, Variation> inputs_to_vary_;
};

}  // namespace gtune
