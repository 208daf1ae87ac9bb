#pragma once

namespace gtune {

/// How a family is called from C, MATLAB, Python and the file tool.
struct Interface {};

}  // namespace gtune
