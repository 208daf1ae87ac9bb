// The tuner's own kernels, by name.
#pragma once

#include <vector>

#include "kernels/elements.hpp"
#include "kernels/runtime/backend.hpp"
#include "kernels/source_tree.hpp"

namespace gtune {

const SourceTree& probe_sources();

namespace probes {

constexpr int kChains = 16;

runtime::Kernel compare_kernel(ElementType type);
runtime::Kernel copy_kernel();
runtime::Kernel copy_repeatedly_kernel();
runtime::Kernel read_kernel();
/// u8 is computed as halves are.
runtime::Kernel multiply_adds_kernel(Precision type);
runtime::Kernel nothing_kernel();

std::vector<runtime::Kernel> all_kernels();

}  // namespace probes
}  // namespace gtune
