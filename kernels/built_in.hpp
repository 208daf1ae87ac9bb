// The families that are built into gtune.
#pragma once

#include "kernels/family.hpp"

namespace gtune {

namespace smooth {
const Family& family();
}
namespace conv {
const Family& family();
}
namespace reduce {
const Family& family();
}
namespace histogram {
const Family& family();
}
namespace add {
const Family& family();
}
namespace enhance {
const Family& family();
}

inline Families built_in_families() {
  return {&smooth::family(),    &conv::family(), &reduce::family(),
          &histogram::family(), &add::family(),  &enhance::family()};
}

}  // namespace gtune
