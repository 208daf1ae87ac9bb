#pragma once

#include "tests/export/any_plan.hpp"

namespace exported {

enum class Pixel : std::uint8_t { kU8, kMatlabU8, kF16, kF32, kF64 };

struct Shape {
  Pixel pixel = Pixel::kF32;
  int width = 0;
  int height = 0;
  int rounds = 0;
  std::int64_t batch = 1;
};

std::unique_ptr<AnyPlan> make_plan(const Shape& shape);

constexpr std::size_t pixel_bytes(Pixel pixel) {
  if (pixel == Pixel::kF64) return 8;
  if (pixel == Pixel::kF32) return 4;
  return pixel == Pixel::kF16 ? 2 : 1;
}

constexpr std::size_t frame_bytes(const Shape& shape) {
  return pixel_bytes(shape.pixel) * static_cast<std::size_t>(shape.width) *
         static_cast<std::size_t>(shape.height);
}

}  // namespace exported
