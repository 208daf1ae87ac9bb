#pragma once

#include "kernels/family.hpp"

namespace gtune {

Families built_in_families();

}  // namespace gtune
