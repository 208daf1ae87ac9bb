#include "profiler/analysis/trial/siblings.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <tuple>

#include "profiler/analysis/trial/config_parts.hpp"

namespace gtune {
namespace {

double over_batch(const Trial& trial, double time_us) {
  return time_us / static_cast<double>(trial.workload.batch);
}

bool is_repeat(const Trial& a, const Trial& b) { return a.workload == b.workload && a.config == b.config; }

bool has_counts(const Observed& observed) { return observed.counters && !observed.counters->kernels.empty(); }

void borrow_missing(Observed& into, const Observed& from) {
  if (!into.trace && !into.breakdown) {
    into.trace = from.trace;
    into.breakdown = from.breakdown;
  }
  if (!has_counts(into) && from.counters) into.counters = from.counters;
  if (!into.energy_j) into.energy_j = from.energy_j;
}

}  // namespace

bool faster_beyond_noise(const Trial& fast, const Trial& slow) {
  return over_batch(fast, fast.result.timing.high_us) < over_batch(slow, slow.result.timing.low_us);
}

double time_for_batch_of(const Trial& trial, const Trial& other) {
  return median_of(other) * over_batch(other, static_cast<double>(trial.workload.batch));
}

void measure_by(Finding& finding, const Trial& trial, const Trial& other, std::string_view advice) {
  finding.before_us = median_of(trial);
  finding.after_us = time_for_batch_of(trial, other);
  finding.speedup_source = SpeedupSource::kMeasured;
  // The winners of a file have no ids.
  if (other.id != TrialId{}) finding.measured_by = other.id;
  const std::string settings = changes(trial, other);
  finding.advice = fmt::format("{}{}{}.", advice, settings.empty() ? "" : ": ", settings);
  if (other.workload.batch != trial.workload.batch)
    finding.evidence.push_back(
        time_evidence(fmt::format("a call on {} frames", other.workload.batch), other));
}

Finding slower_than(const Trial& trial, const Trial& fast, std::string_view what) {
  return {FindingId::kSlowerConfig,
          fmt::format("Another {} does the same work faster. The stored measurements do not show why.", what),
          {time_evidence(is_on_gpu(trial) ? "its time on the GPU" : "this call", trial),
           time_evidence("in the faster configuration", fast)}};
}

Siblings::Siblings(const TrialRecords& records) : records_{records}, subject_{records.subject} {
  std::map<std::tuple<ElementType, std::int64_t, Config>, Observed> best_known;
  for (auto other = records.others.rbegin(); other != records.others.rend(); ++other) {
    const Trial& trial = other->trial;
    if (trial.result.status != Status::kOk) continue;
    if (is_repeat(trial, subject_.trial)) {
      borrow_missing(subject_, *other);
      continue;
    }
    Observed& known =
        best_known.try_emplace({trial.workload.precision, trial.workload.batch, trial.config}, *other)
            .first->second;
    borrow_missing(known, *other);
    // A ratio compares times of one round where it can, since speeds drift from the search to the final.
    if (trial.stage == subject_.trial.stage && known.trial.stage != trial.stage) known.trial = trial;
  }
  for (auto& [key, observed] : best_known) siblings_.push_back(std::move(observed));
}

const Observed* Siblings::nearest(const Trial& to, const Filter& fits,
                                  std::initializer_list<std::string_view> varied) const {
  const Observed* found = nullptr;
  std::tuple<std::ptrdiff_t, bool, double> least;
  for (const Observed& sibling : siblings_) {
    if (!fits(sibling.trial)) continue;
    const auto beside_the_point = [&](const ConfigDifference& difference) {
      return std::ranges::count(varied, difference.name) == 0;
    };
    const std::tuple distance{std::ranges::count_if(differences(to, sibling.trial), beside_the_point),
                              !beats(sibling.trial, to), time_for_batch_of(to, sibling.trial)};
    if (found == nullptr || distance < least) std::tie(found, least) = std::pair{&sibling, distance};
  }
  return found;
}

const Observed* Siblings::fastest(const Filter& fits) const {
  const Observed* found = nullptr;
  for (const Observed& sibling : siblings_) {
    if (!fits(sibling.trial)) continue;
    if (found == nullptr || time_for_batch_of(found->trial, sibling.trial) < median_of(found->trial))
      found = &sibling;
  }
  return found;
}

const Observed* Siblings::fastest_that_beats(const Trial& slow, const Filter& fits) const {
  return fastest([&](const Trial& other) { return fits(other) && beats(other, slow); });
}

const Observed* Siblings::kernel_alone() const {
  const Trial& subject = subject_.trial;
  if (is_on_gpu(subject)) return &subject_;
  return fastest([&](const Trial& other) {
    return other.workload == subject.workload && is_on_gpu(other) && same_kernel(other, subject);
  });
}

const Observed* Siblings::fastest_kernel_alone() const {
  return fastest(
      [&](const Trial& other) { return other.workload == subject_.trial.workload && is_on_gpu(other); });
}

bool Siblings::beats(const Trial& fast, const Trial& slow) const {
  const auto loses = [&](const Trial& trial) {
    return faster_beyond_noise(fast, trial) &&
           median_of(trial) >= kLeastSpeedup * time_for_batch_of(trial, fast);
  };
  if (fast.stage == slow.stage) return loses(slow);
  // A host's speed drifts between the search and the final, so `slow` must also lose in the other's stage.
  const auto repeat =
      std::find_if(records_.others.rbegin(), records_.others.rend(), [&](const Observed& other) {
        return other.trial.stage == fast.stage && other.trial.result.status == Status::kOk &&
               is_repeat(other.trial, slow);
      });
  return loses(slow) && (repeat == records_.others.rend() || loses(repeat->trial));
}

}  // namespace gtune
