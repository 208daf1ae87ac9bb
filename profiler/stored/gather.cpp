#include "profiler/stored/gather.hpp"

#include "profiler/analysis/roofline.hpp"
#include "profiler/analysis/trial/config_parts.hpp"

namespace gtune {
namespace {

/// Whole trials are slow to read, so beyond this many only those that a rule can ask for are read.
constexpr std::size_t kMostReadInFull = 2000;
constexpr std::size_t kFastestKept = 20;

/// Whether a difference in their times can be put down to their configurations, batches and precisions.
bool are_comparable(const DeviceTrial& a, const DeviceTrial& b) {
  const auto conditions_of = [](const DeviceTrial& one) {
    const auto& [device, trial] = one;
    return std::tuple_cat(model_key(device),
                          std::tie(device.driver, trial.compiler, trial.cache, trial.workload.family,
                                   trial.workload.size, trial.workload.settings));
  };
  return conditions_of(a) == conditions_of(b) && (a.device.host == b.device.host || is_on_gpu(b.trial));
}

using KeyByConfig = std::map<std::pair<std::string, Config>, std::string>;

/// Only successful search trials are used: a final's key also covers the other finalists, and a failure's key
/// covers its timeouts.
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

/// A key covers the input, the seed and the code. A shared key therefore shows that two runs used the same
/// data, and two keys for one configuration show a change.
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

std::vector<TrialId> union_of(const std::vector<TrialId>& a, const std::vector<TrialId>& b) {
  std::vector<TrialId> both;
  std::ranges::set_union(a, b, std::back_inserter(both));
  return both;
}

/// What each run measured or reused.
std::map<RunId, std::vector<TrialId>> trials_by_run(const Store& store, const TrialIndex& index) {
  std::map<RunId, std::vector<TrialId>> by_run;
  for (const TrialBrief& trial : index.trials) by_run[trial.run].push_back(trial.id);
  for (const auto& [run, used] : store.trials_by_run(index.family)) by_run[run] = union_of(by_run[run], used);
  return by_run;
}

/// The trials of the latest run that used this one. Null if no run did.
const std::vector<TrialId>* run_that_used(TrialId id, const std::map<RunId, std::vector<TrialId>>& by_run) {
  const auto own = std::find_if(by_run.rbegin(), by_run.rend(),
                                [&](const auto& run) { return std::ranges::binary_search(run.second, id); });
  return own == by_run.rend() ? nullptr : &own->second;
}

/// The trials of the latest run that used the subject, and of the runs that measured as that one did. Sorted.
std::vector<TrialId> contemporaries(const Trial& subject, const std::vector<DeviceTrial>& comparable,
                                    const std::map<RunId, std::vector<TrialId>>& by_run) {
  std::map<TrialId, const Trial*> by_id;
  for (const DeviceTrial& one : comparable) by_id[one.trial.id] = &one.trial;

  const std::vector<TrialId>* own = run_that_used(subject.id, by_run);
  if (own == nullptr) return {subject.id};

  std::vector<TrialId> ids = *own;
  KeyByConfig known = keys_of(*own, by_id);
  for (auto run = by_run.rbegin(); run != by_run.rend(); ++run) {
    KeyByConfig keys = keys_of(run->second, by_id);
    if (!measured_alike(known, keys)) continue;
    known.merge(keys);
    ids = union_of(ids, run->second);
  }
  return ids;
}

/// A database may hold several machines' results. A GPU's `host` begins with its processor's name.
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

/// The fastest for each workload and mode, and those whose kernel is within one parameter of the subject's.
std::vector<const TrialBrief*> narrowed(const std::vector<const TrialBrief*>& trials, const TrialIndex& index,
                                        const Trial& subject) {
  const Config kernel = kernel_part(subject.config);
  std::vector<bool> departs;
  for (const auto& [name, value] : index.choices)
    departs.push_back(kernel.contains(name) && kernel.at(name) != value);
  const auto is_near = [&](const TrialBrief& trial) {
    const auto departures = std::ranges::count_if(trial.choices, [&](std::uint32_t i) { return departs[i]; });
    const Value* variant = index.value_of(trial, "variant");
    const bool same_variant =
        variant == nullptr || !kernel.contains("variant") || *variant == kernel.at("variant");
    return same_variant && departures <= (index.workloads[trial.workload] == subject.workload ? 1 : 0);
  };

  std::vector<const TrialBrief*> kept;
  std::map<std::pair<std::uint32_t, MemoryMode>, std::vector<const TrialBrief*>> others;
  for (const TrialBrief* trial : trials) {
    if (trial->status == Status::kOk)
      (is_near(*trial) ? kept : others[{trial->workload, trial->memory}]).push_back(trial);
  }
  for (auto& [place, field] : others) {
    const auto end = field.begin() + static_cast<std::ptrdiff_t>(std::min(field.size(), kFastestKept));
    std::ranges::partial_sort(field, end, {}, &TrialBrief::median_us);
    kept.insert(kept.end(), field.begin(), end);
  }
  std::ranges::sort(kept, {}, &TrialBrief::id);
  return kept;
}

std::vector<DeviceTrial> comparable_trials(const Store& store, const TrialIndex& index,
                                           const DeviceTrial& subject) {
  const Workload& own = subject.trial.workload;
  std::vector<const TrialBrief*> candidates;
  for (const TrialBrief& trial : index.trials) {
    const Workload& workload = index.workloads[trial.workload];
    if (workload.size == own.size && workload.settings == own.settings &&
        index.devices[trial.device].name == subject.device.name) {
      candidates.push_back(&trial);
    }
  }
  if (candidates.size() > kMostReadInFull) candidates = narrowed(candidates, index, subject.trial);
  std::vector<DeviceTrial> trials;
  for (const TrialBrief* candidate : candidates) {
    std::optional<DeviceTrial> trial = store.trial(candidate->id);
    if (trial && are_comparable(subject, *trial)) trials.push_back(std::move(*trial));
  }
  return trials;
}

/// `store` may be null.
Observed observe(const DeviceTrial& stored, const Store* store, const Gathering& gathering) {
  Observed observed{stored.trial};
  if (gathering.complete) gathering.complete(stored.device, observed.trial);
  if (store == nullptr) return observed;
  const TrialId id = stored.trial.id;
  observed.breakdown = store->split(id);
  if (observed.breakdown) observed.trace = store->trace(id);
  if (gathering.counters) observed.counters = store->counters(id);
  observed.energy_j = store->energy(id);
  return observed;
}

TrialRecords records_among(const std::vector<DeviceTrial>& others, const std::vector<Winner>& winners,
                           const DeviceTrial& subject, const Store* store, const Gathering& gathering) {
  TrialRecords records{observe(subject, store, gathering), subject.device};
  for (const DeviceTrial& other : others) {
    const bool is_close =
        other.trial.workload == subject.trial.workload || same_kernel(other.trial, subject.trial);
    records.others.push_back(is_close ? observe(other, store, gathering) : Observed{other.trial});
  }
  records.rival = rival_among(winners, subject);
  return records;
}

}  // namespace

void raise_to_what_was_reached(Peaks& peaks, const TrialIndex& index, const TrialBrief& trial) {
  if (index.devices[trial.device].kind != DeviceKind::kGpu || trial.memory == MemoryMode::kDevice) return;
  raise_to_what_was_reached(peaks,
                            {.config = {{"memory", std::string{name(trial.memory)}}},
                             .work = trial.work,
                             .result = {.status = trial.status, .timing = {.median_us = trial.median_us}}});
}

TrialRecords gather_records(const Store& store, const TrialIndex& index, const DeviceTrial& subject,
                            const Gathering& gathering) {
  std::vector<DeviceTrial> others = comparable_trials(store, index, subject);
  std::vector<Winner> winners = store.winners(index.family);
  const std::map<RunId, std::vector<TrialId>> by_run = trials_by_run(store, index);
  const std::vector<TrialId> alike = contemporaries(subject.trial, others, by_run);
  const auto is_foreign = [&](const DeviceTrial& other) {
    return !std::ranges::binary_search(alike, other.trial.id);
  };
  std::erase_if(others, is_foreign);
  std::erase_if(winners, is_foreign);
  TrialRecords records = records_among(others, winners, subject, &store, gathering);
  records.peaks = store.peaks(subject.device).value_or(Peaks{});
  if (const std::vector<TrialId>* run = run_that_used(subject.trial.id, by_run)) {
    for (const TrialId id : *run) {
      if (const TrialBrief* trial = index.find(id)) raise_to_what_was_reached(records.peaks, index, *trial);
    }
  }
  return records;
}

TrialRecords gather_records(const std::vector<Winner>& winners, const DeviceTrial& subject,
                            const Gathering& gathering) {
  std::vector<DeviceTrial> others = winners;
  std::erase_if(others, [&](const DeviceTrial& other) { return !are_comparable(subject, other); });
  return records_among(others, winners, subject, nullptr, gathering);
}

}  // namespace gtune
