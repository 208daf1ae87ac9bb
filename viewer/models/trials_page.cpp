#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <sstream>

#include "common/units.hpp"
#include "viewer/models/pages.hpp"

namespace gtune::viewer {
namespace {

bool is_own_column(const Choice& choice) { return choice.name == "variant" || choice.name == "memory"; }

/// A word with `=` must be a whole choice, setting or batch. Any other may be part of one, or of a status or
/// stage.
void keep_matches(Briefs& trials, const TrialIndex& index, const std::string& word) {
  const bool is_exact = word.find('=') != std::string::npos && word.back() != '=';
  const auto matches = [&](const std::string& text) {
    return (" " + text + " ").find(is_exact ? " " + word + " " : word) != std::string::npos;
  };
  std::vector<bool> by_choice;
  std::vector<bool> by_workload;
  for (const auto& [name, value] : index.choices) by_choice.push_back(matches(name + "=" + to_text(value)));
  for (const Workload& workload : index.workloads) by_workload.push_back(matches(shape_text(workload)));
  std::erase_if(trials, [&](const TrialBrief* trial) {
    const bool found = by_workload[trial->workload] ||
                       std::ranges::any_of(trial->choices, [&](std::uint32_t i) { return by_choice[i]; }) ||
                       name(trial->status).find(word) != std::string::npos || name(trial->stage) == word ||
                       (word == "failed" && trial->status != Status::kOk);
    return !found;
  });
}

void sort_trials(Briefs& trials, const SweepView& sweep, const TrialQuery& query) {
  const TrialIndex& index = sweep.index();
  // Trials with nothing to show in a column come last in either direction.
  const auto by = [&](const auto& key_of, bool needs_a_time = false) {
    const auto end = needs_a_time
                         ? std::ranges::stable_partition(
                               trials, [](const TrialBrief* trial) { return trial->status == Status::kOk; })
                               .begin()
                         : trials.end();
    // Sorting a contiguous copy of the keys is several times faster than sorting through the trials.
    std::vector<std::pair<decltype(key_of(**end)), const TrialBrief*>> keyed;
    for (auto trial = trials.begin(); trial != end; ++trial) keyed.emplace_back(key_of(**trial), *trial);
    std::ranges::stable_sort(keyed, [&](const auto& a, const auto& b) {
      return query.descending ? b.first < a.first : a.first < b.first;
    });
    std::ranges::transform(keyed, trials.begin(), [](const auto& entry) { return entry.second; });
  };
  switch (query.sorted_by) {
    case TrialColumn::kTrial:
      return by([](const TrialBrief& trial) { return trial.id; });
    case TrialColumn::kTime:
      return by([&](const TrialBrief& trial) { return sweep.frame_us(trial); }, true);
    case TrialColumn::kSpread:
      return by([](const TrialBrief& trial) { return (trial.high_us - trial.low_us) / trial.median_us; },
                true);
    case TrialColumn::kStatus:
      return by([](const TrialBrief& trial) { return trial.status; });
    case TrialColumn::kVariant:
      return by([&](const TrialBrief& trial) { return std::string_view{sweep.variant_of(trial)}; });
    case TrialColumn::kMemory:
      return by([](const TrialBrief& trial) { return trial.memory; });
    case TrialColumn::kStage:
      return by([](const TrialBrief& trial) { return trial.stage; });
    case TrialColumn::kError:
      return by([](const TrialBrief& trial) {
        return std::isnan(trial.error.value_or(0)) ? HUGE_VAL : trial.error.value_or(-1);
      });
    case TrialColumn::kWorkload:
      return by(
          [&](const TrialBrief& trial) { return std::ranges::find(sweep.workloads(), trial.workload); });
    case TrialColumn::kParameters:
      break;
  }
  std::stable_sort(trials.begin(), trials.end(), [&](const TrialBrief* a, const TrialBrief* b) {
    if (query.descending) std::swap(a, b);
    return std::ranges::lexicographical_compare(
        a->choices, b->choices, [&](std::uint32_t i, std::uint32_t j) {
          return i != j && std::tie(index.choices[i].name, index.choices[i].value) <
                               std::tie(index.choices[j].name, index.choices[j].value);
        });
  });
}

}  // namespace

std::string TrialList::cell(std::size_t row, TrialColumn column) const {
  const TrialBrief& trial = *rows.at(row);
  const Workload& workload = index->workloads[trial.workload];
  const bool passed = trial.status == Status::kOk;
  switch (column) {
    case TrialColumn::kTrial:
      return std::to_string(static_cast<std::int64_t>(trial.id));
    case TrialColumn::kTime:
      return passed ? format_time(trial.median_us / static_cast<double>(workload.batch)) : "";
    case TrialColumn::kSpread:
      return passed ? fmt::format("{:.1f}%", 50 * (trial.high_us - trial.low_us) / trial.median_us) : "";
    case TrialColumn::kStatus:
      return std::string{name(trial.status)};
    case TrialColumn::kVariant: {
      const Value* variant = index->value_of(trial, "variant");
      return variant == nullptr ? "" : brief(*variant);
    }
    case TrialColumn::kMemory:
      return std::string{name(trial.memory)};
    case TrialColumn::kStage:
      return std::string{name(trial.stage)};
    case TrialColumn::kError:
      return trial.error ? fmt::format("{:.2g}", *trial.error) : "";
    case TrialColumn::kWorkload:
      return shape_text(workload);
    case TrialColumn::kParameters:
      break;
  }
  Config others;
  for (const std::uint32_t choice : trial.choices) {
    if (!is_own_column(index->choices[choice]))
      others.emplace(index->choices[choice].name, index->choices[choice].value);
  }
  return to_text(others);
}

Content trials_page(const SweepFocus& focus, const Picks& picks, const TrialQuery& query) {
  const SweepView& sweep = focus.sweep;
  Content content;
  const bool whole_run =
      content.pick(picks, "Trials of", {"this workload", "the whole run"}) == "the whole run";
  TrialList list{sweep.shared_index(), whole_run ? sweep.trials() : sweep.trials_of(focus.workload)};
  list.query = query;
  list.unfiltered = list.rows.size();
  std::istringstream words{query.filter};
  for (std::string word; words >> word;) keep_matches(list.rows, sweep.index(), word);
  sort_trials(list.rows, sweep, query);
  content.trials = std::move(list);
  content.detail = detail_of(sweep, *focus.selected);
  return content;
}

}  // namespace gtune::viewer
