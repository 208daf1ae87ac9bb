#pragma once

#include "kernels/family.hpp"

namespace gtune::reduce {

const Family& family();

}  // namespace gtune::reduce
