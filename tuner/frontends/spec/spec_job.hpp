// Works out a spec's launches for one workload and one configuration.
#pragma once

#include "kernels/family.hpp"
#include "tuner/compile/module_facts.hpp"
#include "tuner/frontends/spec/spec.hpp"

namespace gtune::spec {

constexpr std::int64_t kMaxLaunches = 10'000;

/// Throws InputError.
Signature signature_of(const Spec& spec, const Size& size, Frame frame);

/// If this configuration's expressions cannot be evaluated, the list's `refusal` says why. A list that will
/// be run needs the `layouts` of its compiled module.
LaunchList launches_of(const Spec& spec, const Program& program, Frame frame, const Layouts& layouts);

}  // namespace gtune::spec
