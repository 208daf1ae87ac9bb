// What the CPU versions of all families have in common.
#pragma once

#include <memory>

#include "kernels/runtime/backend.hpp"

#if defined(__x86_64__)
#include <cpuid.h>
#endif

namespace gtune {

/// Computes a batch in host memory. Each family's `cpu_job_of(problem, config)` returns one, and allocates
/// all the workspace that it needs. The buffers must be aligned for their type, and no output may overlap an
/// input.
using CpuWork = std::function<void(const runtime::Buffers&, std::int64_t items)>;

/// For a CPU version that is an object with one input and one output.
template <class CpuVersion, class... Arguments>
CpuWork running(const Arguments&... arguments) {
  return [version = std::make_shared<CpuVersion>(arguments...)](const runtime::Buffers& data,
                                                                std::int64_t items) {
    version->run(data.inputs[0], data.outputs[0], items);
  };
}

/// A cache line is also the widest vector. Each row of a workspace starts on one.
constexpr std::int64_t kLineBytes = 64;
struct alignas(kLineBytes) CacheLine {
  std::array<std::byte, kLineBytes> bytes;
};

/// kAvx2 includes FMA and F16C, and kAvx512 has the BW and VL parts.
enum class InstructionSet : std::uint8_t { kBaseline, kAvx2, kAvx512 };

/// What this processor can run, fastest last.
[[nodiscard]] inline std::vector<InstructionSet> usable_instruction_sets() {
  std::vector sets{InstructionSet::kBaseline};
#if defined(__x86_64__)
  // Not every compiler's __builtin_cpu_supports knows F16C.
  unsigned eax = 0;
  unsigned ebx = 0;
  unsigned ecx = 0;
  unsigned edx = 0;
  const bool has_f16c = __get_cpuid(1, &eax, &ebx, &ecx, &edx) != 0 && (ecx & bit_F16C) != 0;
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") && has_f16c) {
    sets.push_back(InstructionSet::kAvx2);
    if (__builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vl")) {
      sets.push_back(InstructionSet::kAvx512);
    }
  }
#endif
  return sets;
}

}  // namespace gtune
