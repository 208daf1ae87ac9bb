#pragma once

#include "db/records/trial.hpp"
#include "kernels/family.hpp"

namespace gtune {

/// Without what only the compiler knows.
LaunchShape shape_of(const runtime::Geometry& geometry);

/// Adds to each of a trial's kernels how one call launches it. Nothing runs.
void note_launches(const Family& family, const DeviceInfo& gpu, Trial& trial);

}  // namespace gtune
