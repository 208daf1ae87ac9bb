// Which vector instructions a CPU version may use.
#pragma once

#include <cstdint>
#include <vector>

#if defined(__x86_64__)
#include <cpuid.h>
#endif

namespace gtune {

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
