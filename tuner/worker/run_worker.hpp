#pragma once

#include <span>

#include "kernels/family.hpp"

namespace gtune {

/// The worker's main. The arguments are `cpu`, `gpu N` or `trace N`.
int run_worker(const Families& families, std::span<char*> argv);

}  // namespace gtune
