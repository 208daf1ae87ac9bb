// What a spec's buffers are filled with.
#pragma once

#include <set>

#include "tuner/frontends/spec/spec.hpp"
#include "tuner/frontends/user_family.hpp"

namespace gtune::spec {

/// Returns all buffers except scratch. `bools` names the buffers that the kernels take as `bool*`. Throws
/// InputError.
std::vector<TestBuffer> test_buffers_of(const Spec& spec, Frame frame, const std::set<std::string>& bools,
                                        UserFamily::Recordings recordings);

/// Reads a .npy file in C order, converted to `type`. Any other file is read as raw elements. Throws
/// InputError.
Bytes read_elements(const std::filesystem::path& file, ElementType type, std::int64_t count);

}  // namespace gtune::spec
