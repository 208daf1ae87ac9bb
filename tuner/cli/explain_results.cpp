#include "tuner/cli/explain_results.hpp"

#include <algorithm>
#include <set>

#include "db/records/errors.hpp"
#include "db/winners_file.hpp"
#include "profiler/analysis/trial/config_parts.hpp"
#include "profiler/analysis/trial/kernel_facts.hpp"
#include "tuner/measure/launches.hpp"
#include "tuner/sweep/winner_choice.hpp"

namespace gtune {
namespace {

/// Whether a difference in their times can be put down to their configurations, batches and precisions.
bool are_comparable(const DeviceTrial& a, const DeviceTrial& b) {
  const auto circumstances = [](const DeviceTrial& one) {
    const auto& [device, trial] = one;
    return std::tie(device.kind, device.name, device.processors, device.memory_bytes, device.driver,
                    trial.compiler, trial.cache, trial.workload.family, trial.workload.width,
                    trial.workload.height, trial.workload.settings);
  };
  return circumstances(a) == circumstances(b) &&
         (a.device.host == b.device.host || memory_mode(b.trial.config) == MemoryMode::kDevice);
}

using KeyByConfig = std::map<std::pair<std::string, Config>, std::string>;

/// A final's key also names its field, and a failure's its deadlines, so those tell nothing.
KeyByConfig keys_of(const std::vector<TrialId>& ids, const std::map<TrialId, const Trial*>& trials) {
  KeyByConfig keys;
  for (const TrialId id : ids) {
    if (!trials.contains(id)) continue;
    const Trial& trial = *trials.at(id);
    if (trial.stage == Stage::kSearch && trial.result.status == Status::kOk && !trial.key.empty())
      keys[{to_text(trial.workload), trial.config}] = trial.key;
  }
  return keys;
}

/// A key covers the input, the seed and the code. So one in common shows the same data, and a configuration
/// under two keys shows a change.
bool measured_alike(const KeyByConfig& known, const KeyByConfig& run) {
  bool overlap = false;
  for (const auto& [config, key] : run) {
    const auto found = known.find(config);
    if (found == known.end()) continue;
    if (found->second != key) return false;
    overlap = true;
  }
  return overlap;
}

/// The trials of the latest run that used the subject, and of the runs that measured as that one did.
std::set<TrialId> contemporaries(const Trial& subject, const std::vector<DeviceTrial>& comparable,
                                 const Store& store) {
  std::map<TrialId, const Trial*> by_id;
  for (const DeviceTrial& one : comparable) by_id[one.trial.id] = &one.trial;
  const auto by_run = store.trials_by_run(subject.workload.family);
  const auto own = std::find_if(by_run.rbegin(), by_run.rend(), [&](const auto& run) {
    return std::ranges::binary_search(run.second, subject.id);
  });
  if (own == by_run.rend()) return {subject.id};

  std::set<TrialId> ids{own->second.begin(), own->second.end()};
  KeyByConfig known = keys_of(own->second, by_id);
  for (auto run = by_run.rbegin(); run != by_run.rend(); ++run) {
    KeyByConfig keys = keys_of(run->second, by_id);
    if (!measured_alike(known, keys)) continue;
    known.merge(keys);
    ids.insert(run->second.begin(), run->second.end());
  }
  return ids;
}

/// A host's link drifts, so a trial may have been faster than the copies that measured it.
void raise_to_what_was_reached(Limits& limits, const Trial& trial) {
  if (trial.result.status != Status::kOk || memory_mode(trial.config) == MemoryMode::kDevice) return;
  const auto raise = [&](const char* rate, std::int64_t bytes) {
    if (const auto found = limits.find(rate); found != limits.end())
      found->second =
          std::max(found->second, static_cast<double>(bytes) / trial.result.timing.median_us / 1e3);
  };
  raise(limit::kUpload, trial.work.input_bytes);
  raise(limit::kDownload, trial.work.output_bytes);
  raise(limit::kBothWays, trial.work.input_bytes + trial.work.output_bytes);
}

/// A database may hold several machines' results. A card's `host` begins with its processor's name.
std::optional<Trial> rival_among(const std::vector<Winner>& winners, const DeviceTrial& subject) {
  for (const auto& [device, trial] : winners) {
    const bool same_machine = subject.device.kind == DeviceKind::kGpu
                                  ? subject.device.host.starts_with(device.name)
                                  : device.host.starts_with(subject.device.name);
    if (device.kind != subject.device.kind && same_machine && trial.workload == subject.trial.workload &&
        caller_memory(memory_mode(trial.config)) == CallerMemory::kPageable) {
      return trial;
    }
  }
  return {};
}

}  // namespace

StoredResults::StoredResults(const Invocation& invocation) : invocation_{invocation} {
  const std::filesystem::path file = invocation.database();
  if (!invocation.flags.db && !std::filesystem::exists(file)) {
    throw InputError{"there is nothing to explain yet; run `gtune sweep " +
                     invocation.families.front()->name() + "` first"};
  }
  store_ = open_if_database(file);
  if (!store_) exported_ = read_winners(file, {});
}

Observed StoredResults::observe(const DeviceTrial& stored) const {
  Observed observed{stored.trial};
  const auto family = std::ranges::find(invocation_.families, stored.trial.workload.family, &Family::name);
  const bool lacks_launches = !stored.trial.kernels.empty() && launch_count(stored.trial) == 0;
  if (lacks_launches && family != invocation_.families.end() && is_runnable(**family, stored))
    note_launches(**family, stored.device, observed.trial);
  if (!store_) return observed;
  const TrialId id = stored.trial.id;
  observed.split = store_->split(id);
  if (observed.split) observed.trace = store_->trace(id);
  if (!invocation_.flags.no_counters) observed.counters = store_->counters(id);
  observed.energy_j = store_->energy(id);
  return observed;
}

TrialRecords StoredResults::records_of(const DeviceTrial& subject) const {
  const Trial& trial = subject.trial;
  TrialRecords records{observe(subject), subject.device};
  std::vector<DeviceTrial> others = store_ ? store_->trials(trial.workload.family) : exported_;
  std::vector<Winner> winners = store_ ? store_->winners(trial.workload.family) : exported_;
  std::erase_if(others, [&](const DeviceTrial& other) { return !are_comparable(subject, other); });
  if (store_) {
    records.limits = store_->limits(subject.device).value_or(Limits{});
    const std::set<TrialId> alike = contemporaries(trial, others, *store_);
    const auto is_foreign = [&](const DeviceTrial& other) { return !alike.contains(other.trial.id); };
    std::erase_if(others, is_foreign);
    std::erase_if(winners, is_foreign);
  }
  for (const DeviceTrial& other : others) {
    raise_to_what_was_reached(records.limits, other.trial);
    const bool is_close = other.trial.workload == trial.workload || same_kernel(other.trial, trial);
    records.others.push_back(is_close ? observe(other) : Observed{other.trial});
  }
  records.rival = rival_among(winners, subject);
  return records;
}

}  // namespace gtune
