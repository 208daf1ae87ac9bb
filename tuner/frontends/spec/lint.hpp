#pragma once

#include "tuner/frontends/spec/spec_family.hpp"

namespace gtune::spec {

/// Throws InputError for what would waste a sweep: a parameter that nothing uses, data that cannot be read,
/// or a reference that cannot run.
void lint(const SpecFamily& family, const std::vector<Workload>& workloads);

/// Throws InputError if the source never spells a kernel's name. A macro or a library may, so this only
/// explains a compile that has failed.
void require_kernels_named(const SpecFamily& family);

}  // namespace gtune::spec
