#include "tuner/gpu/verify/verifier.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "common/clock.hpp"
#include "common/errors.hpp"
#include "tuner/gpu/cuda_check.hpp"
#include "tuner/measure/verification.hpp"

namespace gtune {
namespace {

constexpr std::byte kZero{0};

/// A kernel with few results, such as a maximum, reveals a skipped element only if an outlier falls on that
/// element. Such a kernel gets more rounds of outliers, within these limits.
constexpr std::int64_t kResultsToSee = 4096;
constexpr std::int64_t kMostRounds = 128;
constexpr Seconds kTimeForRounds{0.5};

int rounds_for(DataKind kind, const Signature& signature) {
  if (kind == DataKind::kSigned || kind == DataKind::kNegative) return 1;
  const std::int64_t fewest = std::ranges::min(signature.outputs, {}, &BufferSpec::elements).elements();
  const int plain = kind == DataKind::kRedrawn ? 1 : 0;
  return plain + static_cast<int>(std::clamp<std::int64_t>(kResultsToSee / fewest, 2, kMostRounds));
}

bool has_answers(const TestPlan& plan) {
  return std::ranges::any_of(plan.buffers,
                             [](const TestBuffer& buffer) { return buffer.answer.has_value(); });
}

}  // namespace

Verifier::Verifier(const UserSetup& setup, std::uint64_t seed, GpuArrays& arrays,
                   const std::vector<runtime::Allocation>& inputs, std::int64_t distinct,
                   const Constants& constants, Heartbeat heartbeat)
    : plan_{setup.plan},
      arrays_{arrays},
      constants_{constants},
      heartbeat_{std::move(heartbeat)},
      signature_{signature_of(plan_)},
      maker_{plan_, arrays, distinct, inputs, seed} {
  if (plan_.oracle != Oracle::kNone) reference_.emplace(arrays, setup.reference, std::nullopt, constants);
  answer_.emplace(answer_on(maker_.timed(), reference_ ? &*reference_ : nullptr, true));
  if (reference_) require_repeatable_reference();
  require_informative_data();
  arrays_.release_unused();
}

SingleRun Verifier::run(const LoadedProgram& program, Running whose, const TestData& data, std::byte blank,
                        Reset reset) const {
  heartbeat_(whose);
  return program.run(data, signature_, blank, reset);
}

RightAnswer Verifier::answer_on(const TestData& data, const LoadedProgram* reference, bool is_timed_data) {
  const auto run_reference = [this, reference](const TestData& other) {
    return run(*reference, Running::kReference, other, kZero);
  };
  const SingleRun first = reference != nullptr ? run_reference(data) : SingleRun{};
  std::vector<RightAnswer::Output> outputs;
  for (const TestBuffer& buffer : data.plan->buffers) {
    if (!is_output(buffer.role)) continue;
    const std::size_t index = outputs.size();
    RightAnswer::Output& output = outputs.emplace_back(RightAnswer::Output{&buffer});
    output.strictness = {is_timed_data && buffer.answer, is_timed_data,
                         is_timed_data ? 1 : answer_.value().outputs()[index].full_scale};
    if (!output.strictness.is_from_answer) {
      output.expected = first.outputs.at(index);
      continue;
    }
    output.expected.after = arrays_.copy_of(answer_of(buffer, data.workload.batch), buffer.type);
    if (is_input(buffer.role)) output.expected.before = data.inputs.at(buffer.name).array;
  }
  return {arrays_, maker_, data, std::move(outputs), nudge_step(signature_, data), run_reference};
}

TestData Verifier::other_data() const {
  const TestData redrawn = maker_.further(plan_, DataKind::kRedrawn, {}, 0);
  const auto is_random = [](const auto& input) { return input.second.range.has_value(); };
  return std::ranges::any_of(redrawn.inputs, is_random) ? redrawn : maker_.nudged(redrawn, 0, 0.75, 0);
}

OutputErrors Verifier::after_losing(const std::string& variable, const LoadedProgram& program,
                                    Running whose) const {
  run(program, whose, maker_.timed(), kZero);
  program.reset_only(variable);
  return answer_.value().compare(results_of(run(program, whose, maker_.timed(), kZero, Reset::kDeclared)),
                                 true);
}

/// Every trial is compared with the reference, so this catches obvious errors in the reference itself.
void Verifier::require_repeatable_reference() {
  const LoadedProgram& reference = reference_.value();
  RightAnswer& answer = answer_.value();
  const std::string_view who = name(plan_.oracle);
  for (const RightAnswer::Output& output : answer.outputs()) {
    if (!output.strictness.is_from_answer && output.survey.non_finite == output.expected.after.count)
      refuse(output.buffer->origin,
             fmt::format("{} gives only NaN or infinity in '{}'; check the inputs' 'range'", who,
                         output.buffer->name));
  }
  const SingleRun second = run(reference, Running::kReference, answer.data(), kPoison);
  for (const Mismatch& mismatch : answer.compare(results_of(second), true).mismatches) {
    refuse(mismatch.buffer->origin,
           fmt::format("in a second run of {}, {}. {}. It may also have a race, read scratch that it has not "
                       "written (see 'zeroed' and 'copy_of'), or need a wider 'tolerance'",
                       who, to_text(mismatch),
                       mismatch.buffer->role == BufferRole::kOut
                           ? "If it skips some on purpose or adds into them, make the role 'inout'; else "
                             "check the grid and the sizes"
                           : "It may read past a buffer's end"));
  }
  if (reference.undeclared_state().empty()) return;
  run(reference, Running::kReference, other_data(), kZero);
  const SingleRun stale = run(reference, Running::kReference, answer.data(), kZero, Reset::kDeclared);
  if (answer.compare(results_of(stale), true).mismatches.empty()) {
    for (const std::string& variable : reference.undeclared_state()) {
      if (after_losing(variable, reference, Running::kReference).mismatches.empty())
        made_anew_.insert(variable);
    }
    return;
  }
  reset_ = Reset::kAll;
  if (answer.data().workload.batch > 1) {
    refuse(plan_.origin,
           fmt::format("{} must find {} reset at the start of each call, so it cannot run a batch", who,
                       fmt::join(reference.undeclared_state(), " and ")));
  }
}

std::string Verifier::why_uninformative(const RightAnswer& answer) const {
  // A flag or a count of errors may well stay 0 beside a real result.
  constexpr std::size_t kMostFlags = 64;
  std::string why;
  bool is_informative = false;
  for (const RightAnswer::Output& output : answer.outputs()) {
    const bool is_meant_as_zero = output.strictness.is_from_answer && output.survey.lowest == 0 &&
                                  output.survey.highest == 0 && output.survey.changed > 0;
    const std::string& name = output.buffer->name;
    if (answer.passes_untouched(output)) {
      why = fmt::format(
          "the right answer in '{}' is the same as the input, within the tolerance, so a kernel that "
          "does nothing would win",
          name);
    } else if (!is_meant_as_zero && answer.passes_zeros(output)) {
      why = fmt::format(
          "the right answer in '{}' is all zeros, within the tolerance, so a kernel that only clears "
          "it would win",
          name);
      if (output.expected.after.count > kMostFlags * answer.data().workload.batch) return why;
    } else {
      is_informative = true;
    }
  }
  return is_informative ? "" : why;
}

/// A kernel may do nothing on values from 0 to 1, as a ReLU in place does, and still be tested on others.
void Verifier::require_informative_data() {
  const std::string why = why_uninformative(answer_.value());
  if (why.empty()) return;
  for (const DataKind kind :
       reference_ && !has_answers(plan_) ? every<DataKind>() : std::vector<DataKind>{}) {
    const Variation& varied = inputs_to_vary(kind);
    if (varied.inputs.empty()) continue;
    const TestData data = maker_.further(plan_, kind, varied, 0);
    if (why_uninformative(answer_on(data, &reference_.value(), false)).empty()) return;
  }
  refuse(plan_.origin, why + ". Check the arguments, the inputs' values and the tolerance");
}

CheckResult Verifier::failure_of(const OutputErrors& errors, const RightAnswer& answer,
                                 bool may_dispute) const {
  const Mismatch& first = errors.mismatches.front();
  const auto fills_a_gap = [&](const Mismatch& mismatch) {
    const auto output = std::ranges::find(answer.outputs(), mismatch.buffer, &RightAnswer::Output::buffer);
    return mismatch.wrong == mismatch.where_untouched && output->survey.changed > 0 &&
           !output->strictness.is_from_answer;
  };
  if (may_dispute && plan_.oracle == Oracle::kDefaultConfiguration &&
      std::ranges::all_of(errors.mismatches, fills_a_gap)) {
    return {
        CheckOutcome::kFailed,
        fmt::format(
            "the default configuration leaves {} elements of '{}' unwritten that this one writes, such as "
            "index {}, where it puts {:.9g} "
            "for {:.9g}. With no independent reference, gtune cannot tell which of the two is right; give "
            "a [reference] kernel or an 'answer'",
            first.wrong, first.buffer->name, first.index, first.actual, first.expected),
        Status::kWrongResult, FailureCause::kDisputesDefault};
  }
  std::string reason = to_text(first);
  if (plan_.oracle == Oracle::kDefaultConfiguration)
    reason +=
        ". The reference is only the default configuration, so this does not prove which of the two is wrong";
  if (!first.is_untouched && std::abs(first.actual - first.expected) < 1000 * first.tolerance)
    reason += ". If the difference is rounding, give the buffer a wider 'tolerance'";
  return {CheckOutcome::kFailed, reason};
}

void Verifier::judge(const Results& results, Measurement& measurement) {
  const OutputErrors errors = answer_.value().judge(results);
  heartbeat_(Running::kCandidate);
  note_error(errors.error, measurement);
  if (errors.mismatches.empty()) return;
  const CheckResult failure = failure_of(errors, answer_.value(), true);
  mark_wrong(failure.reason, measurement, failure.cause);
}

void Verifier::judge_without_kept_results(const LoadedProgram& program, Measurement& measurement) {
  for (const std::string& variable : program.undeclared_state()) {
    if (!made_anew_.contains(variable)) continue;
    for (const Mismatch& mismatch : after_losing(variable, program, Running::kCandidate).mismatches)
      mark_wrong(
          fmt::format("it needs what the first left in {}, and without that {}", variable, to_text(mismatch)),
          measurement);
  }
}

void Verifier::leave_stale_state(const LoadedProgram& program) {
  if (reset_ == Reset::kDeclared && !program.undeclared_state().empty()) {
    run(program, Running::kCandidate, other_data(), kPoison);
    program.fill_constants(maker_.timed());
  }
  gtune::check(program.enqueue_reset(reset_, arrays_.stream()), "resetting variables");
}

std::string Verifier::why_unusable(RightAnswer& answer, const LoadedProgram& reference) const {
  for (std::size_t i = 0; i < answer.outputs().size(); ++i) {
    const RightAnswer::Output& own = answer.outputs()[i];
    const RightAnswer::Output& timed = answer_.value().outputs()[i];
    if (own.survey.non_finite > 2 * timed.survey.non_finite) return "the reference does not stay finite";
    const std::size_t count = timed.expected.after.count;
    const bool changes_all = timed.survey.changed_end == count && timed.survey.changed >= count - count / 100;
    const bool is_other_size = answer.data().plan != &plan_;
    if (is_other_size && changes_all && own.survey.changed_end < own.expected.after.count)
      return fmt::format("the reference leaves the end of '{}' as it was", own.buffer->name);
  }
  const SingleRun second = run(reference, Running::kReference, answer.data(), kPoison);
  if (!second.overrun.empty()) return fmt::format("the reference writes outside '{}'", second.overrun);
  const OutputErrors between = answer.compare(results_of(second), true);
  return between.mismatches.empty() ? ""
                                    : "in a second run of the reference, " + to_text(between.mismatches[0]);
}

const Variation& Verifier::inputs_to_vary(DataKind kind) {
  const auto [entry, is_new] = inputs_to_vary_.try_emplace(kind);
  Variation& varied = entry->second;
  const std::set<std::string> free = free_inputs(maker_.timed());
  if (!is_new || kind == DataKind::kRedrawn || free.empty()) return varied;
  const auto works_with = [&](const Variation& variation) {
    RightAnswer answer = answer_on(maker_.further(plan_, kind, variation, 0), &reference_.value(), false);
    return why_unusable(answer, reference_.value()).empty();
  };
  // Smaller outliers may suit a reference that overflows on the usual ones.
  const auto units = kind < DataKind::kPositiveOutliers ? std::vector{1.0} : std::vector{1.0, 0.25, 0.0625};
  for (const double unit : units) {
    if (works_with({free, unit})) return varied = {free, unit};
  }
  // One input may have to be positive, as a variance must, while the others need not.
  for (const std::string& name : free.size() > 1 ? free : std::set<std::string>{}) {
    varied.inputs.insert(name);
    if (!works_with(varied)) varied.inputs.erase(name);
  }
  return varied;
}

CheckResult Verifier::check_rounds(const CheckRequest& request, const LoadedProgram& reference) {
  const bool is_tuned_size = !request.plan;
  const TestPlan& plan = request.plan ? *request.plan : plan_;
  if (is_tuned_size && has_answers(plan_))
    return {CheckOutcome::kNoAnswer, "its answers hold only for its own data"};
  const Variation varied = reference_ ? inputs_to_vary(request.data) : Variation{};
  if (is_tuned_size && request.data != DataKind::kRedrawn && varied.inputs.empty())
    return {CheckOutcome::kNoAnswer, "no input can take such values"};

  const LoadedProgram candidate{arrays_, request.candidate.code, request.candidate.launches, constants_};
  // At the tuned size, every round runs. At another size, the first that gives an answer is enough.
  std::vector<std::pair<DataKind, int>> rounds;
  if (is_tuned_size) {
    for (int round = 0; round < rounds_for(request.data, signature_); ++round)
      rounds.emplace_back(request.data, round);
  } else {
    if (request.data != DataKind::kRedrawn) rounds.emplace_back(request.data, 0);
    rounds.insert(rounds.end(), {{DataKind::kRedrawn, 1}, {DataKind::kRedrawn, 0}});
  }
  CheckResult outcome{CheckOutcome::kNoAnswer};
  const auto start = Clock::now();
  for (const auto& [kind, round] : rounds) {
    if (round > 2 && Clock::now() - start > kTimeForRounds) break;
    RightAnswer answer = answer_on(
        maker_.further(plan, kind, kind == request.data ? varied : Variation{}, round), &reference, false);
    if (std::string why = why_unusable(answer, reference); !why.empty()) {
      if (outcome.outcome == CheckOutcome::kNoAnswer) outcome.reason = std::move(why);
      continue;
    }
    const SingleRun result = run(candidate, Running::kCandidate, answer.data(), kPoison);
    if (!result.overrun.empty())
      return {CheckOutcome::kFailed, fmt::format("it wrote outside '{}'", result.overrun)};
    if (!result.changed_input.empty())
      return {CheckOutcome::kFailed, fmt::format("it changed its input '{}'", result.changed_input)};
    const OutputErrors errors = answer.judge(results_of(result));
    if (!errors.mismatches.empty()) return failure_of(errors, answer, !is_tuned_size);
    outcome = {CheckOutcome::kPassed};
    if (!is_tuned_size) break;
  }
  return outcome;
}

CheckResult Verifier::check(const CheckRequest& request) {
  CheckResult result;
  try {
    heartbeat_(Running::kReference);
    std::optional<LoadedProgram> other;
    if (request.reference)
      other.emplace(arrays_, request.reference->code, request.reference->launches, constants_);
    if (!other && !reference_) return {CheckOutcome::kNoAnswer, "its answers hold only for its own data"};
    result = check_rounds(request, other ? *other : *reference_);
  } catch (const InputError& error) {
    result = {CheckOutcome::kNotRun, error.what()};
  } catch (const CudaError& error) {
    if (!context_survives()) throw;
    result = {CheckOutcome::kNotRun, error.what()};
  }
  arrays_.release_unused();
  return result;
}

std::vector<Footprint> Verifier::footprints(bool with_fixed_integers) {
  if (!reference_) return {};
  RightAnswer answer = answer_on(maker_.first_item(), &*reference_, false);
  const auto run_reference = [&](const TestData& data) {
    return run(reference_.value(), Running::kReference, data, kZero);
  };
  std::vector<Footprint> found = footprints_of(answer, run_reference, arrays_, with_fixed_integers);
  arrays_.release_unused();
  return found;
}

}  // namespace gtune
