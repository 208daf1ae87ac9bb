// Measures committed winners again.
#pragma once

#include <algorithm>

#include "tuner/check/verdict.hpp"
#include "tuner/devices/devices.hpp"
#include "tuner/results/named_family.hpp"
#include "tuner/sweep/sweep.hpp"

namespace gtune {

struct CheckOptions {
  double fail_over = 0.05;
  UserInput input;  ///< For the winners of its size.
  Size input_size;
};

/// What a check runs on.
struct CheckDevices {
  Compiler& compiler;
  DeviceInfo info;
  DeviceMaker make_device;  ///< Called once for each round.
  std::function<double()> probe_core_share;
  std::function<void()> pause;  ///< Between rounds, so that no passing disturbance meets them all.
};

struct CheckedWinner {
  Winner committed;
  std::vector<CheckRound> rounds;
  std::optional<Judgement> judgement;  ///< Present once the check has ended.
};

/// Keeps the winners of this device's model. A new driver may report a little more or less memory for the
/// same GPU.
std::vector<Winner> winners_for(const DeviceInfo& device, std::vector<Winner> winners);

/// Verifies and times each winner, and those in doubt again in further rounds. It reads and stores no
/// results.
std::vector<CheckedWinner> check_winners(const Family& family, const std::vector<Winner>& winners,
                                         const CheckOptions& options, const CheckDevices& devices,
                                         Progress& progress);

/// Spins on every usable core for 30 ms, and returns the share of that time that it got on the busiest core.
/// Unlike the load average, this shows the present load, CPU quotas and time stolen by a hypervisor.
double probe_core_share();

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
