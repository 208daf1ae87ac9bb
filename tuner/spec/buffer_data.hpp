// What a spec's buffers are filled with.
#pragma once

#include "tuner/spec/spec.hpp"

namespace gtune::spec {

/// Random items differ, and others repeat. Buffers of one name get the same numbers. Throws InputError.
Bytes contents_of(const Buffer& buffer, const Fill& fill, Frame frame, std::int64_t items,
                  std::uint64_t seed);

/// A .npy file, in C's order and converted to `type`, or any other file as raw elements. Throws InputError.
Bytes read_elements(const std::filesystem::path& file, ElementType type, std::int64_t count);

}  // namespace gtune::spec
