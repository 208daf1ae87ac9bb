#include "tuner/sweep/winner_checks.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "common/interrupt.hpp"
#include "db/refutation.hpp"
#include "profiler/analysis/trial/config_parts.hpp"
#include "tuner/sweep/trial_runner.hpp"

namespace gtune {
namespace {

/// memcheck slows a kernel down by up to 100 times, and has a timeout of 10 s.
constexpr double kLongestUnderMemcheckUs = 20e3;

bool has_passed(const Verification& known, CheckKind kind) {
  return known.checks.contains(kind) && known.checks.at(kind).empty();
}

std::string text_of_one_item(Workload workload) {
  workload.batch = 1;
  return to_text(workload);
}

bool is_slow_under_memcheck(const Trial& kernel) {
  return median_of(kernel) > kLongestUnderMemcheckUs * static_cast<double>(kernel.workload.batch);
}

bool uses_shared_memory(const Code& code) {
  return std::ranges::any_of(code, [](const Cubin& cubin) { return cubin.facts.uses_shared_memory; });
}

/// Keeps each kernel's first launch, with at most this many blocks along each axis.
Candidate shortened(Candidate candidate, unsigned most_blocks) {
  std::vector<PackedLaunch>& launches = candidate.launches.value().launches;
  std::set<std::string> seen;
  std::vector<PackedLaunch> kept;
  for (PackedLaunch& launch : launches) {
    if (!seen.insert(launch.kernel).second) continue;
    runtime::Extent& grid = launch.geometry.grid;
    if (!launch.geometry.is_cooperative)
      grid = {std::min(grid.x, most_blocks), std::min(grid.y, most_blocks), std::min(grid.z, most_blocks)};
    kept.push_back(std::move(launch));
  }
  launches = std::move(kept);
  return candidate;
}

/// Three blocks along an axis include one that touches no border.
constexpr unsigned kFewBlocks = 3;

/// Code for one size cannot shrink, so its launches are cut short instead.
std::vector<SanitizerRequest> requests_at_one_size(const Trial& kernel, const Candidate& candidate) {
  std::vector<SanitizerRequest> requests{
      {CheckKind::kMemcheck, is_slow_under_memcheck(kernel)
                                 ? shortened(candidate, std::numeric_limits<unsigned>::max())
                                 : candidate}};
  if (uses_shared_memory(candidate.code))
    requests.push_back({CheckKind::kRacecheck, shortened(candidate, kFewBlocks)});
  return requests;
}

/// Follows a check that ran out of time. The search favours a race, so only the user's own default may win
/// unchecked. The next candidate would run out of time too, so the sweep stops.
CheckResult sanitize_few_blocks(Device& device, SanitizerRequest request, bool is_default) {
  request.candidate = shortened(std::move(request.candidate), kFewBlocks);
  CheckResult result = device.sanitize({request}).at(0);
  if (result.status == Status::kTimeout && !is_default) {
    throw InputError{fmt::format(
        "the fastest configuration cannot be checked by {}, because {}, even on a few blocks. If the GPU was "
        "busy, run the sweep again. To go without the check, set GTUNE_COMPUTE_SANITIZER=none",
        name(request.tool), result.reason)};
  }
  // A race shows in any block, but an access out of bounds mostly in the last.
  if (result.outcome == CheckOutcome::kPassed && request.tool == CheckKind::kMemcheck)
    return {CheckOutcome::kNotRun, "there was time only for the first blocks of each kernel, which passed"};
  return result;
}

}  // namespace

WinnerChecks::WinnerChecks(TrialRunner& runner, const UserFamily& family) : runner_{runner}, family_{family} {
  const SweepContext& context = runner.context();
  for (auto& [device, trial] : context.store.failures(family.name())) {
    if (is_on_gpu(trial) && key_prefix_of(trial) == family.key_prefix_for(trial.workload) &&
        model_key(device) == model_key(runner.info()) &&
        context.store.run_of(trial.id) >= context.reuse_since &&
        family.is_current(trial.verification.headers))
      failures_.push_back(std::move(trial));
  }
}

WinnerChecks::Key WinnerChecks::key_of(Workload workload, const Config& config) {
  return {text_of_one_item(std::move(workload)), kernel_part(config)};
}

void WinnerChecks::note(const Trial& trial) {
  if (!is_on_gpu(trial)) return;
  if (is_failure(trial)) failures_.push_back(trial);
  const bool is_default = trial.stage == Stage::kSearch && kernel_part(trial.config) == family_.defaults();
  if (is_default && is_ok(trial)) defaults_.emplace(text_of_one_item(trial.workload), trial);
}

Verification& WinnerChecks::known_of(const Trial& kernel) {
  return known_.try_emplace(key_of(kernel.workload, kernel.config), kernel.verification).first->second;
}

Candidate WinnerChecks::candidate_of(const Trial& kernel) const {
  return runner_.candidate(kernel.workload, kernel_part(kernel.config)).value();
}

bool WinnerChecks::fail(Trial& kernel, Status status, std::string reason) {
  runner_.overturn(kernel, status, std::move(reason));
  failures_.push_back(kernel);
  if (kernel_part(kernel.config) == family_.defaults()) defaults_.erase(text_of_one_item(kernel.workload));
  return false;
}

bool WinnerChecks::passes_further_data(Trial& kernel) {
  // An earlier failure still counts: a race may pass this time, and so may a bug that only another seed's
  // data shows.
  const auto earlier = std::ranges::find_if(failures_, [&](const Trial& failure) {
    return failure.workload == kernel.workload && shares_the_fault(kernel.config, failure);
  });
  if (earlier != failures_.end()) {
    kernel.result.cause = earlier->result.cause;
    return fail(kernel, earlier->result.status, earlier->result.reason);
  }
  Verification& known = known_of(kernel);
  // A function has answers for one set of data, on which every trial is proved.
  if (has_passed(known, CheckKind::kFurtherData) || as_function_family(family_) != nullptr) return true;

  const Candidate candidate = candidate_of(kernel);
  std::string obstacle;
  for (const DataKind data : every<DataKind>()) {
    throw_if_interrupted();
    const std::pair workload_and_data{text_of_one_item(kernel.workload), data};
    if (without_answer_.contains(workload_and_data)) continue;
    const CheckResult result = runner_.device_for(kernel.workload).check({candidate, data});
    if (result.outcome == CheckOutcome::kNoAnswer) without_answer_.insert(workload_and_data);
    // A reference that hangs on negative values would use up its timeout on each kind of data that has them.
    if (result.outcome == CheckOutcome::kNoAnswer && result.status == Status::kTimeout &&
        data == DataKind::kSigned) {
      for (const DataKind alike : {DataKind::kNegative, DataKind::kOutliers})
        without_answer_.emplace(workload_and_data.first, alike);
    }
    if (result.outcome == CheckOutcome::kNotRun) obstacle = result.reason;
    if (result.outcome != CheckOutcome::kFailed) continue;
    return fail(
        kernel, result.status,
        fmt::format(
            "on {}, {}{}", name(data), result.reason,
            data == DataKind::kRedrawn ? "" : ". If the inputs never hold such values, give them a 'range'"));
  }
  known.checks[CheckKind::kFurtherData] = obstacle;
  runner_.context().store.save_verification(kernel.id, known);
  return true;
}

std::vector<SanitizerRequest> WinnerChecks::sanitizer_requests(const Trial& kernel,
                                                               const Candidate& candidate) {
  Workload tuned = kernel.workload;
  tuned.batch = 1;
  const Workload small = smallest_size(family_, tuned, candidate.config);

  // Out-of-bounds accesses depend on the size, so memcheck uses the tuned size where it can. racecheck
  // watches only shared memory, so its small launch can use the tuned buffers, which also suit a kernel with
  // a fixed pitch.
  const bool shrinks = is_slow_under_memcheck(kernel) && small != tuned &&
                       runner_.check_at(small, kernel.workload, candidate, DataKind::kRedrawn).outcome ==
                           CheckOutcome::kPassed;
  std::vector<SanitizerRequest> requests{{CheckKind::kMemcheck, candidate}};
  if (shrinks)
    requests = {
        {CheckKind::kMemcheck, candidate_for(family_, small, candidate), runner_.test_plan_at(small)}};
  if (uses_shared_memory(candidate.code))
    requests.push_back({CheckKind::kRacecheck, candidate_for(family_, small, candidate)});
  return requests;
}

bool WinnerChecks::passes_sanitizer(Trial& kernel) {
  Verification& known = known_of(kernel);
  if (has_passed(known, CheckKind::kMemcheck) && has_passed(known, CheckKind::kRacecheck)) return true;
  Device& device = runner_.device_for(kernel.workload);
  const Candidate candidate = candidate_of(kernel);
  const std::vector<SanitizerRequest> requests = as_function_family(family_) != nullptr
                                                     ? requests_at_one_size(kernel, candidate)
                                                     : sanitizer_requests(kernel, candidate);
  known.checks[CheckKind::kRacecheck] = "";
  std::vector<CheckResult> results = device.sanitize(requests);
  for (std::size_t i = 0; i < results.size(); ++i) {
    // A function's code comes from gtune's own generator, and its launches are short already.
    if (results[i].status == Status::kTimeout && as_function_family(family_) == nullptr)
      results[i] = sanitize_few_blocks(device, requests[i], kernel_part(kernel.config) == family_.defaults());
    if (results[i].outcome == CheckOutcome::kFailed)
      return fail(kernel, Status::kWrongResult, results[i].reason);
    known.checks[requests[i].tool] = results[i].reason;
  }
  return true;
}

void WinnerChecks::check_sizes(const Trial& kernel) {
  Verification& known = known_of(kernel);
  const std::string& constraints = family_.user_file().constraints_hash;
  if (std::exchange(known.constraints_hash, constraints) != constraints) {
    const std::string workload = text_of_one_item(kernel.workload);
    SizeTest test{family_, runner_, kernel.workload, candidate_of(kernel)};
    if (defaults_.contains(workload)) test.defaults = candidate_of(defaults_.at(workload));
    // Outliers at the ends show a dropped tail even in a long sum.
    for (const DataKind data : {DataKind::kPositiveOutliers, DataKind::kOutliers}) {
      if (!without_answer_.contains({workload, data})) test.data = data;
    }
    SizeResults results = check_other_sizes(test);
    known.sizes = std::move(results.checks);
    known.checks[CheckKind::kOtherSizes] = results.why_not_checked;
  }
  if (known != kernel.verification) runner_.context().store.save_verification(kernel.id, known);
}

bool WinnerChecks::passes_all(Trial& kernel) {
  if (!passes_further_data(kernel)) return false;
  if (!settled_.insert(key_of(kernel.workload, kernel.config)).second) return true;
  if (!passes_sanitizer(kernel)) return false;
  check_sizes(kernel);
  if (const auto usual = defaults_.find(text_of_one_item(kernel.workload)); usual != defaults_.end())
    check_sizes(usual->second);
  return true;
}

bool WinnerChecks::is_settled(const Trial& kernel) const {
  return settled_.contains(key_of(kernel.workload, kernel.config));
}

Verification WinnerChecks::verification_of(const Trial& winner) const {
  const Key own = key_of(winner.workload, winner.config);
  const Key usual = key_of(winner.workload, family_.defaults());
  Verification verification = known_.at(own);
  verification.listed = family_.listed_in(winner.config);
  verification.reference = family_.trusts_default() ? family_.defaults() : Config{};
  if (own != usual && known_.contains(usual))
    std::ranges::copy(known_.at(usual).sizes, std::back_inserter(verification.sizes));
  return verification;
}

std::optional<std::string> WinnerChecks::dispute(const Workload& workload) const {
  for (const Trial& failure : failures_) {
    if (failure.workload != workload || failure.result.cause != FailureCause::kDisputesDefault) continue;
    return fmt::format("against {}, {}", parameters_text(failure), failure.result.reason);
  }
  return std::nullopt;
}

}  // namespace gtune
