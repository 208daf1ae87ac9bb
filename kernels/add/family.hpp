#pragma once

#include "kernels/family.hpp"

namespace gtune::add {

const Family& family();

}  // namespace gtune::add
