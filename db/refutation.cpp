#include "db/refutation.hpp"

#include <algorithm>
#include <tuple>

namespace gtune {
namespace {

/// Trials from the same second are ordered by id. Only trials of one database have ids, and only they need
/// this order.
bool is_later(const Trial& a, const Trial& b) {
  return std::tie(a.measured_at, a.id) > std::tie(b.measured_at, b.id);
}

}  // namespace

bool is_failure(const Trial& trial) {
  const Status status = trial.result.status;
  return (status == Status::kWrongResult || status == Status::kCrashed) && !trial.key.empty();
}

bool shares_the_fault(const Config& config, const Trial& failure) {
  if (!is_on_gpu(failure)) return config == failure.config;
  return std::ranges::all_of(failure.config, [&](const auto& entry) {
    const auto& [name, value] = entry;
    return name == "memory" || name == "chunk" || (config.contains(name) && config.at(name) == value);
  });
}

bool refutes(const DeviceTrial& failure, const Winner& winner) {
  return failure.trial.workload == winner.trial.workload &&
         model_key(failure.device) == model_key(winner.device) && is_later(failure.trial, winner.trial) &&
         shares_the_fault(winner.trial.config, failure.trial);
}

void erase_refuted(std::vector<Winner>& winners, const std::vector<DeviceTrial>& failures) {
  std::erase_if(winners, [&](const Winner& winner) {
    return std::ranges::any_of(failures,
                               [&](const DeviceTrial& failure) { return refutes(failure, winner); });
  });
}

void note_failed_sizes(Trial& winner, const Config& kernel, const std::vector<DeviceTrial>& failures) {
  std::vector<SizeCheck>& sizes = winner.verification.sizes;
  for (const auto& [device, failure] : failures) {
    SizeCheck check{kernel, failure.workload, false};
    check.workload.batch = 1;
    const HeaderList& then = failure.verification.headers;
    const HeaderList& now = winner.verification.headers;
    const bool is_of_this_code = failure.workload.family == winner.workload.family &&
                                 key_prefix_of(failure) == key_prefix_of(winner) &&
                                 (then.names != now.names || then.hash == now.hash);
    if (!is_on_gpu(failure) || !is_of_this_code || failure.workload.precision != winner.workload.precision ||
        !shares_the_fault(kernel, failure))
      continue;
    // A configuration can win where it has failed only with --fresh, by which the user asks for a new result.
    const bool is_overruled = failure.workload == winner.workload && is_later(winner, failure) &&
                              shares_the_fault(winner.config, failure);
    if (!is_overruled && std::ranges::count(sizes, check) == 0) sizes.push_back(std::move(check));
  }
}

}  // namespace gtune
