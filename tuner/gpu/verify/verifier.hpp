#pragma once

#include "tuner/gpu/verify/right_answer.hpp"

namespace gtune {

/// Holds a user's kernels to the right answer, on the data that they are timed on and on any other.
class Verifier {
 public:
  /// `inputs` hold the timed data, for `distinct` items. Throws InputError if no wrong kernel could be told
  /// from a right one.
  Verifier(const UserSetup& setup, std::uint64_t seed, GpuArrays& arrays,
           const std::vector<runtime::Allocation>& inputs, std::int64_t distinct, const Constants& constants,
           Heartbeat heartbeat);

  /// Adds the verdict on a call with the timed data.
  void judge(const Results& results, Measurement& measurement);

  /// Runs the program on other data, and then resets only what the user's program is known to reset. So the
  /// next call shows whether it relies on what an earlier one left in its variables.
  void leave_stale_state(const LoadedProgram& program);

  /// A kept result may happen to suit other data too, as when an iteration converges. So the program must
  /// also do without each variable that the reference makes anew in every call.
  void judge_without_kept_results(const LoadedProgram& program, Measurement& measurement);

  CheckResult check(const CheckRequest& request);
  std::vector<Footprint> footprints(bool with_fixed_integers);

 private:
  SingleRun run(const LoadedProgram& program, Running whose, const TestData& data, std::byte blank,
                Reset reset = Reset::kAll) const;
  /// With no `reference`, only the user's answers count.
  RightAnswer answer_on(const TestData& data, const LoadedProgram* reference, bool is_timed_data);
  [[nodiscard]] TestData other_data() const;

  /// Of a second call, before which only this variable was reset.
  Judgement after_losing(const std::string& variable, const LoadedProgram& program, Running whose) const;

  void require_repeatable_reference();
  void require_telling_data();
  /// Why a kernel that writes zeros, or nothing, would pass. Empty if it would not.
  [[nodiscard]] std::string why_toothless(const RightAnswer& answer) const;

  /// Why it cannot serve as the right answer. Empty if it can.
  std::string why_unusable(RightAnswer& answer, const LoadedProgram& reference) const;
  /// Those free inputs with which the reference stays finite on this kind of data.
  const Variation& inputs_to_vary(DataKind kind);
  CheckResult check_rounds(const CheckRequest& request, const LoadedProgram& reference);
  [[nodiscard]] CheckResult failure_of(const Judgement& judgement, const RightAnswer& answer,
                                       bool may_dispute) const;

  const TestPlan& plan_;
  GpuArrays& arrays_;
  const Constants& constants_;
  Heartbeat heartbeat_;
  Signature signature_;
  TestDataMaker maker_;
  std::optional<LoadedProgram> reference_;  ///< Absent if files give every answer.
  Reset reset_ = Reset::kDeclared;          ///< What the reference needs between two calls.
  std::optional<RightAnswer> answer_;       ///< On the timed data.
  std::set<std::string> made_anew_;         ///< The variables whose old contents the reference does not need.
  std::map<DataKind, Variation> inputs_to_vary_;
};

}  // namespace gtune
