#include "db/records/trial_index.hpp"

#include <algorithm>

namespace gtune {

const Value* TrialIndex::value_of(const TrialBrief& trial, std::string_view parameter) const {
  for (const std::uint32_t choice : trial.choices) {
    if (choices[choice].name == parameter) return &choices[choice].value;
  }
  return nullptr;
}

Config TrialIndex::config_of(const TrialBrief& trial) const {
  Config config;
  for (const std::uint32_t choice : trial.choices)
    config.emplace(choices[choice].name, choices[choice].value);
  return config;
}

const TrialBrief* TrialIndex::find(TrialId id) const {
  const auto found = std::ranges::lower_bound(trials, id, {}, &TrialBrief::id);
  return found != trials.end() && found->id == id ? &*found : nullptr;
}

}  // namespace gtune
