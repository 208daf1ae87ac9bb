#pragma once

#include "kernels/family.hpp"

namespace gtune::conv {

const Family& family();

}  // namespace gtune::conv
