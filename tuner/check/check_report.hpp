// A whole check of committed winners on this machine.
#pragma once

#include <algorithm>

#include "tuner/check/check.hpp"
#include "tuner/devices/devices.hpp"
#include "tuner/results/named_family.hpp"

namespace gtune {

struct CheckReport {
  DeviceInfo device;
  double fail_over = 0;
  std::vector<CheckedWinner> winners;
  std::vector<std::string> notes;

  [[nodiscard]] std::ptrdiff_t count(CheckVerdict verdict) const {
    return std::ranges::count(winners, verdict,
                              [](const CheckedWinner& winner) { return winner.judgement.value().verdict; });
  }

  /// The worst of them.
  [[nodiscard]] CheckVerdict verdict() const {
    CheckVerdict worst = CheckVerdict::kOk;
    for (const CheckedWinner& winner : winners) worst = std::max(worst, winner.judgement.value().verdict);
    return worst;
  }
};

struct CommittedWinners {
  std::string file;
  std::vector<Winner> winners;
};

/// Checks the winners of the chosen device's model. Throws NoDeviceError if there are none.
CheckReport check_on_this_machine(const NamedFamily& family, const CommittedWinners& committed,
                                  const CheckOptions& options, const Devices& devices, DeviceChoice choice,
                                  Progress& progress, const Notify& notify);

}  // namespace gtune
