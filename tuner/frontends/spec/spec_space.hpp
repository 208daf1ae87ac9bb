// A spec's parameters and constraints, for the enumerator.
#pragma once

#include "kernels/enumeration/constrained_space.hpp"
#include "tuner/frontends/spec/spec.hpp"

namespace gtune::spec {

constexpr std::int64_t kMaxPoints = 1'000'000'000'000'000'000;

/// `frame` has the workload and the GPU. The spec must outlive the result. Throws InputError if the space has
/// more than kMaxPoints points.
std::unique_ptr<ConstrainedSpace> space_of(const Spec& spec, Frame frame, const Overrides& overrides);

}  // namespace gtune::spec
