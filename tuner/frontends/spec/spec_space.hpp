// Counts and lists a spec's valid configurations, however many there are.
#pragma once

#include "kernels/space.hpp"
#include "tuner/frontends/spec/spec.hpp"

namespace gtune::spec {

constexpr std::int64_t kMaxPoints = 1'000'000'000'000'000'000;

/// `frame` has the workload and the GPU. Past `listing.most`, that many are drawn at random. Throws
/// InputError past kMaxPoints.
Enumeration enumerate(const Spec& spec, Frame frame, const Overrides& overrides, const Listing& listing);

}  // namespace gtune::spec
