#pragma once

#include <cmath>
#include <vector>

#include "tests/benchmarks/smooth/peers.hpp"
#include "tests/export/memory.hpp"

namespace exported {

/// Calls `visit` with a value of the shape's pixel type.
template <class Visit>
auto with_pixel_type(const Shape& shape, const Visit& visit) {
  if (shape.pixel == Pixel::kF64) return visit(double{});
  if (shape.pixel == Pixel::kF32) return visit(float{});
  return visit(static_cast<unsigned char>(0));
}

/// Distinct frames of noise from 0 to 255.
inline Buffer random_frames(const Shape& shape, std::size_t frames, Memory memory) {
  return with_pixel_type(shape, [&](auto zero) {
    std::vector<decltype(zero)> pixels(frames * frame_bytes(shape) / sizeof zero);
    std::uint64_t state = 1;
    for (auto& pixel : pixels)
      pixel = static_cast<decltype(zero)>((state = state * 6364136223846793005U + 1) >> 56U);
    Buffer buffer = allocate(memory, pixels.size() * sizeof zero);
    copy_bytes(buffer.get(), pixels.data(), pixels.size() * sizeof zero);
    return buffer;
  });
}

/// Checks the frame against the baseline kernel, because the time of a wrong result means nothing.
inline void require_right(const Shape& shape, const void* input, const void* output) {
  const std::size_t bytes = frame_bytes(shape);
  const Buffer gpu = allocate(Memory::kDevice, 3 * bytes);
  copy_bytes(gpu.get(), input, bytes);
  plain_rounds(shape, {gpu.get(), gpu.get() + bytes, gpu.get() + 2 * bytes}, nullptr);
  with_pixel_type(shape, [&](auto zero) {
    std::vector<decltype(zero)> expected(bytes / sizeof zero);
    auto actual = expected;
    copy_bytes(expected.data(), gpu.get() + 2 * bytes, bytes);
    copy_bytes(actual.data(), output, bytes);
    for (std::size_t i = 0; i < actual.size(); ++i) {
      if (!(std::abs(static_cast<double>(actual[i]) - expected[i]) < 1e-3))
        throw std::runtime_error{"the result is wrong"};
    }
  });
}

}  // namespace exported
