#pragma once

#include "tuner/frontends/spec/spec_family.hpp"

namespace gtune::spec {

/// Throws InputError for what would waste a sweep: a parameter that nothing uses, data that cannot be read,
/// or a reference that cannot run.
void lint(const SpecFamily& family, const std::vector<Workload>& workloads);

/// Throws InputError if a kernel's name does not appear in the source. A macro or a library may provide the
/// name, so this is used only to explain a failed compile.
void require_kernels_named(const SpecFamily& family);

}  // namespace gtune::spec
