#pragma once

#include "kernels/conv/cpu/conv_cpu.hpp"
#include "kernels/enhance/chain.hpp"
#include "kernels/smooth/cpu/smooth_cpu.hpp"

namespace gtune::enhance {

using Counts = std::array<std::uint32_t, kBins>;

/// The table of a frame with these counts, which a fixed curve ignores.
Table table_of(const Curve& curve, const Counts& counts);

/// `in` and `out` are the same, or do not overlap.
void look_up(InstructionSet instructions, const Table& table, const std::uint8_t* in, std::uint8_t* out,
             std::int64_t pixels);

/// The definition, which every other version matches to the bit.
void reference(const Problem& problem, std::int64_t frames, const std::byte* in, std::byte* out);

/// Runs the chain with the CPU versions of smooth, conv and histogram. Its result equals `reference`.
/// conv takes only the threads from `config`.
CpuWork cpu_job_of(const Problem& problem, const smooth::CpuConfig& config);

}  // namespace gtune::enhance
