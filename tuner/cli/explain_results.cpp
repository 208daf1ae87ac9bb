#include "tuner/cli/explain_results.hpp"

#include <algorithm>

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
  if (store_) records.limits = store_->limits(subject.device).value_or(Limits{});
  for (const DeviceTrial& other : store_ ? store_->trials(trial.workload.family) : exported_) {
    if (!are_comparable(subject, other)) continue;
    const bool is_close = other.trial.workload == trial.workload || same_kernel(other.trial, trial);
    records.others.push_back(is_close ? observe(other) : Observed{other.trial});
  }
  records.rival = rival_among(store_ ? store_->winners(trial.workload.family) : exported_, subject);
  return records;
}

}  // namespace gtune
