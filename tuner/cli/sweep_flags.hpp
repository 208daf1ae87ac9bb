#pragma once

#include "tuner/cli/flag_groups.hpp"

namespace gtune {

struct SweepFlags {
  FlagText family;
  DeviceFlags device;
  WorkloadFlags workload;
  FlagText input;
  ImageFlags image;
  FlagText objective;
  FlagText max_error;
  FlagText max_latency;
  FlagText max_memory;
  FlagText strategy;
  FlagText budget;
  FlagText seed;
  FlagText cache;
  FlagText shard;
  FlagText timeout;
  FlagText compile_timeout;
  bool no_counters = false;
  bool fresh = false;
  bool dry_run = false;
  FlagText arch;

  Syntax syntax();
};

/// `line` is the whole command line. Throws InputError.
SweepOptions sweep_options(const Family& family, const SweepFlags& flags, const std::string& line);

}  // namespace gtune
