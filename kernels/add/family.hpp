#pragma once

#include "kernels/family.hpp"

namespace gtune::add {

const Family& family();
const Interface& interface();

}  // namespace gtune::add
