// What `gtune sweep` prints.
#pragma once

#include <string>

#include "tuner/planning/sweep_plan.hpp"
#include "tuner/sweep/report.hpp"

namespace gtune {

/// What a sweep prints at its end: one screen for each size and settings.
std::string summary_of(const SweepReport& report);

std::string summary_of(const DryRun& dry_run);

// These parts of a GPU's summary look across variants and workloads. Each is empty if it has nothing to say.

/// Each variant's best kernel for each size and setting, where a sweep has several.
std::string variants_by_workload(const SweepReport& report);

/// Each variant's end-to-end time, if the variants differ in what they copy over PCIe.
std::string variants_end_to_end(const SweepReport& report);

/// The variants of which no configuration passed, with the reason.
std::string failed_variants(const SweepReport& report);

/// The size and batch from which the GPU beats the CPU.
std::string crossover_table(const SweepReport& report);

}  // namespace gtune
