#pragma once

#include "kernels/common/instruction_sets.hpp"
#include "kernels/enhance/chain.hpp"

namespace gtune::enhance {

/// `in` and `out` are the same, or do not overlap.
void look_up(InstructionSet instructions, const Table& table, const std::uint8_t* in, std::uint8_t* out,
             std::int64_t pixels);

}  // namespace gtune::enhance
