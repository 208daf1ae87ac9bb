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

ExportedHeader UserFamily::exported_patch(const std::vector<Winner>& /*winners*/,
                                          const std::vector<SizeCheck>& /*checks*/) const {
  throw InputError{"a patch changes a CUDA source, so it is only for a spec"};
}

CpuJob UserFamily::cpu_job(const Workload& /*workload*/, const Config& /*config*/) const {
  refuse(user_file_.path.string(), "its kernel runs only on a GPU");
}

const UserFile& user_file_of(const Family& family) {
  static const UserFile kNone;
  const UserFamily* user = as_user_family(family);
  return user != nullptr ? user->user_file() : kNone;
}

const std::string& own_name_of(const Family& family) {
  const std::string& name = user_file_of(family).name;
  return name.empty() ? family.name() : name;
}

bool is_outdated(const Family& family, const Trial& trial) {
  if (!is_of_family(trial.workload)) return false;
  if (const UserFamily* user = as_user_family(family)) return user->standing_of(trial) == Standing::kOutdated;
  // A key has no prefix if it is a CPU's, or was stored before keys had one.
  const std::string_view prefix = key_prefix_of(trial);
  return !prefix.empty() && prefix != family.key_prefix();
}

}  // namespace gtune
