#pragma once

#include <algorithm>

#include "kernels/runtime/backend.hpp"

namespace gtune::faulty {

template <class Real>
void add_one(const runtime::Buffers& buffers, std::int64_t count) {
  const auto* in = reinterpret_cast<const Real*>(buffers.inputs[0]);
  std::transform(in, in + count, reinterpret_cast<Real*>(buffers.outputs[0]),
                 [](Real value) { return value + 1; });
}

}  // namespace gtune::faulty
