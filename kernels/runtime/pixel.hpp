// The types of pixels, as launch code names them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

struct __half;  // NOLINT(bugprone-reserved-identifier): cuda_fp16.h's type, without that header's cost

namespace gtune::runtime {

enum class PixelType : std::uint8_t { kU8, kF16, kF32, kF64 };

constexpr std::size_t bytes_of(PixelType type) { return std::size_t{1} << static_cast<unsigned>(type); }

/// As a kernel's template argument. Kernels see a half as its bits; see kernels/common/pixels.cuh.
constexpr const char* kernel_type(PixelType type) {
  constexpr const char* kNames[] = {"unsigned char", "unsigned short", "float", "double"};
  return kNames[static_cast<int>(type)];
}

template <class Pixel>
constexpr PixelType pixel_type() {
  static_assert(std::is_same_v<Pixel, unsigned char> || std::is_same_v<Pixel, __half> ||
                    std::is_same_v<Pixel, float> || std::is_same_v<Pixel, double>,
                "pixels are unsigned char, __half, float or double");
  if (std::is_same_v<Pixel, double>) return PixelType::kF64;
  if (std::is_same_v<Pixel, float>) return PixelType::kF32;
  return std::is_same_v<Pixel, __half> ? PixelType::kF16 : PixelType::kU8;
}

/// Keeps every coordinate, halo included, inside an int.
constexpr int kMaxSide = 1 << 30;

constexpr bool is_valid_size(std::int64_t width, std::int64_t height) {
  return width >= 1 && width <= kMaxSide && height >= 1 && height <= kMaxSide;
}

}  // namespace gtune::runtime
