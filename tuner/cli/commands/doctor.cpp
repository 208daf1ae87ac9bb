
#include <algorithm>

#include "tuner/cli/commands.hpp"
#include "tuner/cli/output/json.hpp"
#include "tuner/cli/output/terminal.hpp"
#include "tuner/devices/devices.hpp"

namespace gtune {
namespace {

struct DoctorFlags : Syntax {
  DoctorFlags() : Syntax{"doctor", "Check the GPU, the driver and the tools, and say how to fix them"} {}

  const FlagText& gpu = add_text({"--gpu", "N", "Which GPU [0]"});
};

Exit run_doctor(const Invocation& invocation, const DoctorFlags& flags) {
  const auto [checkups, has_gpu] = examine_machine(invocation.devices, parse_gpu(flags.gpu.value_or("0")),
                                                   *invocation.families.front(), invocation.database());
  Table table{"lll"};
  Json checks = Json::array();
  for (const Checkup& checkup : checkups) {
    table.add({std::string{name(checkup.health)}, checkup.name, checkup.detail});
    checks.push_back({{"name", checkup.name}, {"status", checkup.health}, {"detail", checkup.detail}});
  }
  fmt::print("{}", invocation.json ? text_of({{"checks", checks}}) : table.text());
  if (flags.gpu && !has_gpu) return Exit::kNoDevice;
  return std::ranges::count(checkups, Health::kFailed, &Checkup::health) == 0 ? Exit::kDone : Exit::kFailed;
}

}  // namespace

Subcommand doctor_command() { return subcommand(run_doctor); }

}  // namespace gtune
