#include "tuner/cli/explain_results.hpp"

#include <algorithm>

#include "common/errors.hpp"
#include "db/winners_file.hpp"
#include "profiler/analysis/trial/kernel_facts.hpp"
#include "profiler/stored/gather.hpp"
#include "tuner/cli/stored_winners.hpp"
#include "tuner/measure/launches.hpp"
#include "tuner/sweep/winner_choice.hpp"

namespace gtune {

StoredResults::StoredResults(const Invocation& invocation) : invocation_{invocation} {
  const std::filesystem::path file = invocation.database();
  if (nothing_stored_yet(invocation)) {
    throw InputError{"there is nothing to explain yet; run `gtune sweep " +
                     invocation.families.front()->name() + "` first"};
  }
  store_ = open_if_database(file);
  if (!store_) exported_ = read_winners(file, {});
}

TrialRecords StoredResults::records_of(const DeviceTrial& subject) const {
  const auto family = std::ranges::find(invocation_.families, subject.trial.workload.family, &Family::name);
  const auto add_launches = [&](const DeviceInfo& device, Trial& trial) {
    const bool lacks_launches = !trial.kernels.empty() && launch_count(trial) == 0;
    if (lacks_launches && family != invocation_.families.end() && is_runnable(**family, {device, trial}))
      note_launches(**family, device, trial);
  };
  const Gathering gathering{!invocation_.flags.no_counters, add_launches};
  if (!store_) return gather_records(exported_, subject, gathering);
  TrialIndex index{subject.trial.workload.family};
  store_->update(index);
  return gather_records(*store_, index, subject, gathering);
}

}  // namespace gtune
