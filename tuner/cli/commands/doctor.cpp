#include <fmt/core.h>

#include <algorithm>

#include "tuner/cli/commands.hpp"
#include "tuner/cli/flag_groups.hpp"
#include "tuner/cli/output/json.hpp"
#include "tuner/cli/output/table.hpp"

namespace gtune {
namespace {

struct DoctorFlags {
  DeviceFlags device;

  Syntax syntax() {
    return {"doctor",
            "Check the GPU, the driver and the tools, and say how to fix them",
            DatabaseUse::kOwn,
            {device.gpu_flag("Which GPU [0]")}};
  }
};

Exit run_doctor(const Invocation& invocation, const DoctorFlags& flags) {
  const auto [checkups, has_gpu] = examine_machine(invocation.devices, flags.device.choice().gpu.value_or(0),
                                                   *invocation.families.front(), invocation.database());
  Table table{"lll"};
  for (const Checkup& checkup : checkups)
    table.add({std::string{name(checkup.health)}, checkup.name, checkup.detail});
  fmt::print("{}", invocation.json ? doctor_json(checkups) : table.text());
  if (flags.device.gpu && !has_gpu) return Exit::kNoDevice;
  return std::ranges::count(checkups, Health::kFailed, &Checkup::health) == 0 ? Exit::kDone : Exit::kFailed;
}

}  // namespace

Subcommand doctor_command() { return subcommand(run_doctor); }

}  // namespace gtune
