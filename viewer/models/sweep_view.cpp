#include "viewer/models/sweep_view.hpp"

#include <fmt/core.h>

#include <limits>

#include "common/units.hpp"
#include "profiler/stored/gather.hpp"

namespace gtune::viewer {
namespace {

template <class Rank>
const TrialBrief* first_by(const Briefs& trials, const SweepView::Filter& fits, const Rank& rank) {
  const TrialBrief* first = nullptr;
  decltype(rank(*first)) first_rank{};
  for (const TrialBrief* trial : trials) {
    if (trial->status != Status::kOk || !fits(*trial)) continue;
    if (auto own = rank(*trial); first == nullptr || own < first_rank)
      std::tie(first, first_rank) = std::pair{trial, own};
  }
  return first;
}

}  // namespace

SweepView::SweepView(const Store& store, std::shared_ptr<const TrialIndex> index, StoredRun run)
    : store_{store},
      index_{std::move(index)},
      run_{std::move(run)},
      peaks_{store.peaks(run_.run.device).value_or(Peaks{})} {
  for (const Winner& winner : store.winners(index_->family)) stored_winners_.insert(winner.trial.id);
  std::vector<TrialId> used;
  for (const auto& entry : store.roles(run_.id)) {
    used.push_back(entry.first);
    if (entry.second != Role::kCandidate) roles_.insert(entry);
  }
  for (const TrialBrief& trial : index_->trials) {
    if (trial.run != run_.id && !std::ranges::binary_search(used, trial.id)) continue;
    trials_.push_back(&trial);
    Briefs& of_workload = by_workload_[trial.workload];
    if (of_workload.empty()) workloads_.push_back(trial.workload);
    of_workload.push_back(&trial);
    raise_to_what_was_reached(peaks_, *index_, trial);
  }
  std::ranges::stable_sort(workloads_, {}, [&](std::uint32_t workload) {
    const Workload& work = index_->workloads[workload];
    return std::tuple{work.size.elements(), work.precision, work.batch};
  });
  for (const auto& [name, value] : index_->choices) {
    variant_by_choice_.push_back(name == "variant" ? static_cast<int>(variants_.size()) : 0);
    if (name == "variant") variants_.push_back(brief(value));
  }
}

double SweepView::frame_us(const TrialBrief& trial) const {
  return trial.median_us / static_cast<double>(workload_of(trial).batch);
}

int SweepView::variant_number(const TrialBrief& trial) const {
  int number = 0;
  for (const std::uint32_t choice : trial.choices) number = std::max(number, variant_by_choice_[choice]);
  return number;
}

const std::string& SweepView::variant_of(const TrialBrief& trial) const {
  return variants_[static_cast<std::size_t>(variant_number(trial))];
}

Colour SweepView::colour_of(const TrialBrief& trial) const {
  return {Ink::kVariant, std::max(variant_number(trial) - 1, 0)};
}

std::string SweepView::title_of(const TrialBrief& trial) const {
  return fmt::format("Trial {}: {}", static_cast<std::int64_t>(trial.id),
                     trial.status == Status::kOk ? format_time(frame_us(trial)) + " a frame"
                                                 : std::string{name(trial.status)});
}

std::string SweepView::config_text(const TrialBrief& trial) const {
  return to_text(index_->config_of(trial));
}

const TrialBrief* SweepView::best(std::uint32_t workload, const Filter& fits) const {
  return first_by(trials_of(workload), fits, [&](const TrialBrief& trial) {
    return std::tuple{!has_role(trial, Role::kWinner), !has_role(trial, Role::kModeWinner), trial.median_us};
  });
}

std::tuple<bool, bool, double, double> SweepView::rank_by_objective(const TrialBrief& trial) const {
  const Objective objective = run_.run.objective;
  const bool won = has_role(trial, Role::kWinner);
  double frame_j = std::numeric_limits<double>::infinity();
  if (objective == Objective::kEnergy && won)
    frame_j = store_.energy(trial.id).value_or(frame_j) / static_cast<double>(workload_of(trial).batch);
  return {(trial.memory == MemoryMode::kDevice) != (objective == Objective::kKernel), !won, frame_j,
          objective == Objective::kLatency ? trial.median_us : frame_us(trial)};
}

const TrialBrief* SweepView::winner_among(const Briefs& trials) const {
  return first_by(
      trials, [&](const TrialBrief& trial) { return is_own(trial); },
      [&](const TrialBrief& trial) { return rank_by_objective(trial); });
}

const TrialBrief* SweepView::best_in(std::uint32_t workload, MemoryMode mode) const {
  return first_by(
      trials_of(workload), [&](const TrialBrief& trial) { return is_own(trial) && trial.memory == mode; },
      [&](const TrialBrief& trial) {
        return std::pair{!has_role(trial, Role::kModeWinner), trial.median_us};
      });
}

const TrialBrief* SweepView::best_for(std::uint32_t workload, CallerMemory memory) const {
  return best(workload, [&](const TrialBrief& trial) {
    return is_own(trial) && caller_memory(trial.memory) == memory && may_win(trial);
  });
}

const TrialBrief* SweepView::baseline_for(const TrialBrief& trial) const {
  return best(trial.workload, [&](const TrialBrief& other) {
    return is_on_cpu(other) == is_on_cpu(trial) && has_role(other, Role::kBaseline) &&
           (other.memory == MemoryMode::kDevice) == (trial.memory == MemoryMode::kDevice);
  });
}

const TrialBrief* SweepView::cpu_winner(std::uint32_t workload) const {
  return best(workload, [&](const TrialBrief& trial) { return !is_own(trial); });
}

TrialRecords SweepView::records_of(const TrialBrief& trial) const {
  constexpr std::size_t kMostKept = 4;
  if (const auto kept = recent_records_.find(trial.id); kept != recent_records_.end()) return kept->second;
  if (recent_records_.size() == kMostKept) recent_records_.clear();
  return recent_records_[trial.id] = gather_records(store_, *index_, store_.trial(trial.id).value());
}

Target SweepFocus::target_of(const TrialBrief& trial) const {
  return {fmt::format("{}\n{}\n{}", sweep.title_of(trial), shape_text(sweep.workload_of(trial)),
                      sweep.config_text(trial)),
          trial.id, &trial == selected};
}

}  // namespace gtune::viewer
