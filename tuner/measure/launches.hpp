#pragma once

#include "db/records/trial.hpp"
#include "kernels/family.hpp"

namespace gtune {

/// Leaves out the values that only the compiler knows.
LaunchShape shape_of(const runtime::Geometry& geometry);

/// Records in each of a trial's kernels how one call launches it. No kernel runs.
void note_launches(const Family& family, const DeviceInfo& gpu, Trial& trial);

}  // namespace gtune
