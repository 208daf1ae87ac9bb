#pragma once

#include "kernels/family.hpp"

namespace gtune::enhance {

const Family& family();

}  // namespace gtune::enhance
