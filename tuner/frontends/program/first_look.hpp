// Profiles the original program, to learn whether its time is in kernels at all.
#pragma once

#include "profiler/analysis/program/program_findings.hpp"
#include "tuner/devices/devices.hpp"
#include "tuner/frontends/program/workbench.hpp"

namespace gtune::program {

/// What `gtune profile` finds in the first command line.
struct FirstLook {
  RunId run{};
  DeviceInfo gpu;

  double wall_us = 0;
  double kernel_us = 0;
  ProgramAnalysis analysis;

  [[nodiscard]] bool is_mostly_kernels() const { return 2 * kernel_us >= wall_us; }
};

/// Stores the profile as a run of its own. Throws InputError if the program runs no kernel.
FirstLook take_first_look(const Workbench& bench, const Devices& devices, Store& store,
                          const std::string& command_line, const Notify& notify);

}  // namespace gtune::program
