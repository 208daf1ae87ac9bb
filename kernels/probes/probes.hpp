// The tuner's own kernels, by name.
#pragma once

#include <vector>

#include "kernels/family.hpp"

namespace gtune {

const SourceTree& probe_sources();

namespace probes {

constexpr int kChains = 16;

runtime::Kernel compare_kernel(ElementType type);
runtime::Kernel restore_kernel();
runtime::Kernel poison_shared_kernel();
runtime::Kernel copy_kernel();
runtime::Kernel copy_repeatedly_kernel();
runtime::Kernel read_kernel();
/// u8 uses the kernel for halves.
runtime::Kernel multiply_adds_kernel(ElementType type);
runtime::Kernel nothing_kernel();

/// The kernels in test_data.cuh and allowances.cuh, which check a user's kernel.
enum class VerificationProbe : std::uint8_t {
  kDraw,
  kNudge,
  kSurvey,
  kClassScales,
  kAllow,
  kSpreadByNudge,
  kSpreadByScaling,
  kJudge
};
constexpr auto names_of(VerificationProbe /*tag*/) {
  return names("draw", "nudge", "survey", "class_scales", "allow", "spread_by_nudge", "spread_by_scaling",
               "judge");
}
runtime::Kernel verification_kernel(VerificationProbe probe);

/// The kernels that the built-in families need.
std::vector<runtime::Kernel> all_kernels();
/// The same kernels, plus those that check a user's kernel on these buffers.
std::vector<runtime::Kernel> all_kernels_for_verifying(const Signature& signature);

}  // namespace probes
}  // namespace gtune
