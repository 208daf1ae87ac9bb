#pragma once

#include "tuner/spec/spec_family.hpp"

namespace gtune::spec {

/// Throws InputError for what would waste a sweep: a parameter that nothing uses, data that cannot be read,
/// or a reference that cannot run.
void lint(const SpecFamily& family, const std::vector<Workload>& workloads);

}  // namespace gtune::spec
