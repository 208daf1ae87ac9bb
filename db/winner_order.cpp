#include "db/winner_order.hpp"

#include <tuple>

namespace gtune {

bool comes_before(const Winner& a, const Winner& b) {
  const auto place = [](const Winner& winner) {
    const DeviceInfo& device = winner.device;
    const Workload& workload = winner.trial.workload;
    return std::tie(workload.family, device.kind, device.name, device.processors, device.memory_bytes,
                    workload.width, workload.height, workload.settings, workload.precision, workload.batch);
  };
  if (const auto order = place(a) <=> place(b); std::is_neq(order)) return std::is_lt(order);
  return caller_memory(memory_mode(a.trial.config)) < caller_memory(memory_mode(b.trial.config));
}

}  // namespace gtune
