// Elements whose type is known only at run time. These kernels are short, so one of each serves every type.
#pragma once

#include "kernels/probes/array.hpp"
#include "kernels/probes/compare.cuh"

namespace gtune::probes {

template <class T>
GTUNE_DEVICE T& element(const Array& array, unsigned long long i) {
  return static_cast<T*>(array.data)[i];
}

GTUNE_DEVICE double load(const Array& array, unsigned long long i) {
  if (array.data == nullptr) return 0;
  switch (array.type) {
    case ElementType::kU8:
      return widened(element<unsigned char>(array, i));
    case ElementType::kF16:
      return widened(element<unsigned short>(array, i));
    case ElementType::kF32:
      return widened(element<float>(array, i));
    case ElementType::kF64:
      return element<double>(array, i);
    case ElementType::kU32:
      return widened(element<unsigned>(array, i));
    case ElementType::kU64:
      return widened(element<unsigned long long>(array, i));
    case ElementType::kU16:
      return widened(element<Word16>(array, i));
    case ElementType::kI8:
      return widened(element<signed char>(array, i));
    case ElementType::kI16:
      return widened(element<short>(array, i));
    case ElementType::kI32:
      return widened(element<int>(array, i));
    case ElementType::kI64:
      return widened(element<long long>(array, i));
    case ElementType::kBF16:
      return widened(element<Brain16>(array, i));
    default:
      return 0;
  }
}

GTUNE_DEVICE unsigned bits_of_float(float value) {
  unsigned bits = 0;
  memcpy(&bits, &value, sizeof bits);
  return bits;
}

/// An integer type takes the floor, which it must be able to hold.
GTUNE_DEVICE void store(const Array& array, unsigned long long i, double value) {
  const auto integer = [&] {
    return value < 0 ? static_cast<unsigned long long>(static_cast<long long>(floor(value)))
                     : static_cast<unsigned long long>(value);
  };
  switch (array.type) {
    case ElementType::kF16:
      element<unsigned short>(array, i) = float_to_half(static_cast<float>(value));
      break;
    case ElementType::kBF16:
      element<unsigned short>(array, i) =
          static_cast<unsigned short>((bits_of_float(static_cast<float>(value)) + 0x8000U) >> 16U);
      break;
    case ElementType::kF32:
      element<float>(array, i) = static_cast<float>(value);
      break;
    case ElementType::kF64:
      element<double>(array, i) = value;
      break;
    case ElementType::kU8:
    case ElementType::kI8:
      element<unsigned char>(array, i) = static_cast<unsigned char>(integer());
      break;
    case ElementType::kU16:
    case ElementType::kI16:
      element<unsigned short>(array, i) = static_cast<unsigned short>(integer());
      break;
    case ElementType::kU32:
    case ElementType::kI32:
      element<unsigned>(array, i) = static_cast<unsigned>(integer());
      break;
    default:
      element<unsigned long long>(array, i) = integer();
  }
}

GTUNE_DEVICE bool is_finite(double value) { return fabs(value) <= 1.7976931348623157e308; }

/// Calls `body` with this thread's share of the indices below `count`.
template <class Body>
GTUNE_DEVICE void for_each_index(unsigned long long count, const Body& body) {
  const unsigned long long stride = static_cast<unsigned long long>(gridDim.x) * blockDim.x;
  for (unsigned long long i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += stride) body(i);
}

}  // namespace gtune::probes
