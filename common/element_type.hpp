// The types that a buffer's elements can have. Kernels and exported headers include this file too, so it is
// C++17 and includes nothing.
#pragma once

namespace gtune {

/// The C library's constants and the exported tables depend on this order. A complex element is its real
/// part followed by its imaginary part, and its name gives the bits of both.
enum class ElementType : unsigned char {
  kU8,
  kF16,
  kF32,
  kF64,
  kU32,
  kU64,
  kU16,
  kI8,
  kI16,
  kI32,
  kI64,
  kBF16,
  kBool,
  kC64,
  kC128,
};

#ifndef __CUDACC_RTC__
constexpr unsigned long element_bytes(ElementType type) {
  constexpr unsigned long kSizes[] = {1, 2, 4, 8, 4, 8, 2, 1, 2, 4, 8, 2, 1, 8, 16};
  return kSizes[static_cast<int>(type)];
}

/// Whether an image can have this type. A workload's precision is one of these.
constexpr bool is_pixel_type(ElementType type) { return type <= ElementType::kF64; }

constexpr bool is_complex(ElementType type) { return type >= ElementType::kC64; }

/// True for bool too.
constexpr bool is_integer(ElementType type) {
  return type == ElementType::kU8 || type == ElementType::kBool ||
         (type >= ElementType::kU32 && type <= ElementType::kI64);
}

constexpr bool is_signed(ElementType type) {
  return !is_integer(type) || (type >= ElementType::kI8 && type <= ElementType::kI64);
}

/// The type of the numbers in an element: a complex element has two, and a bool is a byte.
constexpr ElementType scalar_type(ElementType type) {
  if (type == ElementType::kBool) return ElementType::kU8;
  if (type == ElementType::kC64) return ElementType::kF32;
  return type == ElementType::kC128 ? ElementType::kF64 : type;
}
#endif

}  // namespace gtune
