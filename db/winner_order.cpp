#include "db/winner_order.hpp"

#include <algorithm>
#include <functional>
#include <tuple>

namespace gtune {

bool comes_before(const Winner& a, const Winner& b) {
  const auto place = [](const Winner& winner) {
    const Workload& workload = winner.trial.workload;
    return std::tuple_cat(std::tie(workload.family), model_key(winner.device),
                          std::tie(workload.size, workload.settings, workload.precision, workload.batch));
  };
  if (const auto order = place(a) <=> place(b); std::is_neq(order)) return std::is_lt(order);
  return caller_memory(memory_mode(a.trial.config)) < caller_memory(memory_mode(b.trial.config));
}

std::vector<Winner> first_in_each_place(std::vector<Winner> winners) {
  std::ranges::stable_sort(winners, comes_before);
  const auto repeats = std::ranges::unique(winners, std::not_fn(comes_before));
  winners.erase(repeats.begin(), repeats.end());
  return winners;
}

}  // namespace gtune
