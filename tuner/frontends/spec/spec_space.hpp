// A spec's parameters and constraints, for the enumerator.
#pragma once

#include "kernels/enumeration/constrained_space.hpp"
#include "tuner/frontends/spec/spec.hpp"

namespace gtune::spec {

/// `frame` has the workload and the GPU. The spec must outlive the result. Throws InputError if the space has
/// more than 10^18 points.
std::unique_ptr<ConstrainedSpace> space_of(const Spec& spec, Frame frame, const Overrides& overrides);

/// The values that each unassigned parameter may still take, by its index in a Frame.
using OpenParameters = std::map<std::size_t, const std::vector<Datum>*>;

/// `test` and `frame` must outlive the result.
std::unique_ptr<Lookahead> lookahead_for(const Expression& test, const OpenParameters& open, Frame& frame);

}  // namespace gtune::spec
