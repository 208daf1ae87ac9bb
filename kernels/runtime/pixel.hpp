// The types of pixels, as launch code names them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "common/element_type.hpp"

struct __half;  // NOLINT(bugprone-reserved-identifier): cuda_fp16.h's type, without that header's cost

namespace gtune::runtime {

/// The name of the type as a kernel's template argument. Kernels receive a half as its bits; see
/// kernels/common/pixels.cuh.
constexpr const char* kernel_type(ElementType type) {
  constexpr const char* kNames[] = {"unsigned char", "unsigned short", "float", "double"};
  return kNames[static_cast<int>(type)];
}

template <class Pixel>
constexpr ElementType pixel_type() {
  static_assert(std::is_same_v<Pixel, unsigned char> || std::is_same_v<Pixel, __half> ||
                    std::is_same_v<Pixel, float> || std::is_same_v<Pixel, double>,
                "pixels are unsigned char, __half, float or double");
  if (std::is_same_v<Pixel, double>) return ElementType::kF64;
  if (std::is_same_v<Pixel, float>) return ElementType::kF32;
  return std::is_same_v<Pixel, __half> ? ElementType::kF16 : ElementType::kU8;
}

/// Keeps every coordinate, halo included, inside an int.
constexpr int kMaxSide = 1 << 30;

constexpr bool is_valid_size(std::int64_t width, std::int64_t height) {
  return width >= 1 && width <= kMaxSide && height >= 1 && height <= kMaxSide;
}

}  // namespace gtune::runtime
