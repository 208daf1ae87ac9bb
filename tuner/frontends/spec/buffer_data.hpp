// What a spec's buffers are filled with.
#pragma once

#include "kernels/dataset.hpp"
#include "tuner/frontends/spec/spec.hpp"

namespace gtune::spec {

/// From `low` up to, but not including, `high`.
struct Range {
  double low = 0;
  double high = 1;
};

/// Throws InputError.
Range range_of(const Buffer& buffer, const RandomFill& fill, Frame frame);

/// Buffers of one name get the same numbers.
std::uint64_t seed_of(const Buffer& buffer, std::uint64_t seed);

/// Random items differ, and others repeat. Throws InputError.
Bytes contents_of(const Buffer& buffer, const Fill& fill, Frame frame, std::int64_t items,
                  std::uint64_t seed);

/// With no answers. Throws InputError.
Dataset inputs_for(const Spec& spec, const Workload& workload, std::uint64_t seed);

/// The contents of each constant symbol.
std::map<std::string, Bytes> constants_for(const Spec& spec, const Workload& workload, std::uint64_t seed);

/// A .npy file, in C's order and converted to `type`, or any other file as raw elements. Throws InputError.
Bytes read_elements(const std::filesystem::path& file, ElementType type, std::int64_t count);

}  // namespace gtune::spec
