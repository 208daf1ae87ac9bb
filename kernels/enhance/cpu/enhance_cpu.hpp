#pragma once

#include <memory>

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
class CpuEnhancer {
 public:
  /// Allocates all that `run` needs. conv takes only the threads from `config`.
  CpuEnhancer(const Problem& problem, const smooth::CpuConfig& config);

  /// `in` and `out` must not overlap.
  void run(const std::byte* in, std::byte* out, std::int64_t frames);

 private:
  void filter(const std::byte* in, std::byte* out, std::int64_t frames);
  void map(const std::uint8_t* in, std::uint8_t* out, std::int64_t frames);

  Problem problem_;
  int threads_;
  InstructionSet instructions_ = usable_instruction_sets().back();
  std::int64_t group_;  ///< The frames that pass through the steps together, and so stay in cache.
  std::unique_ptr<smooth::CpuSmoother> smoother_;
  std::unique_ptr<conv::CpuConvolver> convolver_;
  std::vector<std::byte> between_rounds_;
  std::vector<Counts> counts_;
};

}  // namespace gtune::enhance
