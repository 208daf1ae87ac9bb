#pragma once

#include "kernels/family.hpp"

namespace gtune::enhance {

const Family& family();
const Interface& interface();

}  // namespace gtune::enhance
