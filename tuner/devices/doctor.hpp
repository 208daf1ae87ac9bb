#pragma once

#include "tuner/devices/devices.hpp"

namespace gtune {

enum class Health : std::uint8_t { kOk, kWarning, kFailed };
constexpr auto names_of(Health /*tag*/) { return names("ok", "warning", "failed"); }

struct Checkup {
  std::string name;
  Health health = Health::kOk;
  std::string detail;  ///< With the fix, where one is needed.
};

struct Diagnosis {
  std::vector<Checkup> checkups;
  bool has_gpu = false;
};

/// Checks the GPU, the tools and the database, and runs `family` once on each device.
Diagnosis examine_machine(const Devices& devices, int gpu, const Family& family,
                          const std::filesystem::path& database);

}  // namespace gtune
