#pragma once

#include "kernels/family.hpp"

namespace gtune::conv {

const Family& family();
const Interface& interface();

}  // namespace gtune::conv
