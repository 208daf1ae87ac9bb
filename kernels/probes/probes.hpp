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
/// u8 is computed as halves are.
runtime::Kernel multiply_adds_kernel(Precision type);
runtime::Kernel nothing_kernel();

/// Those that the built-in families need.
std::vector<runtime::Kernel> all_kernels();
/// With any others that these buffers need.
std::vector<runtime::Kernel> all_kernels(const Signature& signature);

}  // namespace probes
}  // namespace gtune
