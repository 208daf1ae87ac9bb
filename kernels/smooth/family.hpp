#pragma once

#include "kernels/family.hpp"

namespace gtune::smooth {

const Family& family();
const Interface& interface();

}  // namespace gtune::smooth
