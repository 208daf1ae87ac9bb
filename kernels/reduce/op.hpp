#pragma once

namespace gtune::reduce {

enum class Op : unsigned char { kSum, kMin, kMax };

}  // namespace gtune::reduce
