#pragma once

#include "kernels/family.hpp"

namespace gtune::reduce {

const Family& family();
const Interface& interface();

}  // namespace gtune::reduce
