#include "tuner/frontends/user_family.hpp"

#include <algorithm>

namespace gtune {

bool UserFamily::can_launch(const Workload& workload, const Config& config) const try {
  return launches(workload, config, {}).refusal.empty();
} catch (const InputError&) {
  return false;
}

bool UserFamily::has_dropped_value(const Trial& winner) const {
  return !std::ranges::includes(listed_in(winner.config), winner.verification.listed);
}

CpuJob UserFamily::cpu_job(const Workload& /*workload*/, const Config& /*config*/) const {
  refuse(user_file_.path.string(), "its kernel runs only on a GPU");
}

}  // namespace gtune
