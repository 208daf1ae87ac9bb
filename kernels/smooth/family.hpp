#pragma once

#include "kernels/family.hpp"

namespace gtune::smooth {

const Family& family();

}  // namespace gtune::smooth
