#pragma once

#include <functional>
#include <stdexcept>

#include "kernels/runtime/backend.hpp"
#include "tests/kernels/harness/order.hpp"

namespace gtune::harness {

/// An error for which a GPU would refuse the launch or hang.
class LaunchError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Calls `kernel` once for each thread of a block, each on a fiber.
///
/// The schedule is as unfair as CUDA allows: a lane runs until it needs its warp, and a warp until it needs
/// its block, before the next one moves at all. Throws LaunchError if threads wait for each other forever.
void run_block(const std::function<void()>& kernel, const runtime::Extent& block, void* shared_memory,
               Turns& turns);

}  // namespace gtune::harness
