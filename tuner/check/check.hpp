#pragma once

#include "tuner/check/verdict.hpp"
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

}  // namespace gtune
