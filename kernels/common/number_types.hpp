// Turns an element type that is known only at run time into a C++ type, on the host or on the GPU.
#pragma once

#include <cstdint>

#include "common/element_type.hpp"
#include "kernels/common/portable.hpp"

namespace gtune {

/// Calls `action` with a value of this type. It does nothing for halves, bool and complex numbers.
template <class Action>
GTUNE_ANYWHERE void with_number_type(ElementType type, const Action& action) {
  switch (type) {
    case ElementType::kF64:
      return action(double{});
    case ElementType::kF32:
      return action(float{});
    case ElementType::kI8:
      return action(std::int8_t{});
    case ElementType::kU8:
      return action(std::uint8_t{});
    case ElementType::kI16:
      return action(std::int16_t{});
    case ElementType::kU16:
      return action(std::uint16_t{});
    case ElementType::kI32:
      return action(std::int32_t{});
    case ElementType::kU32:
      return action(std::uint32_t{});
    case ElementType::kI64:
      return action(std::int64_t{});
    case ElementType::kU64:
      return action(std::uint64_t{});
    default:
      return;
  }
}

}  // namespace gtune
