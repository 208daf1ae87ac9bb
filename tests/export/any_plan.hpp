// An exported Plan behind a plain C++ interface, so that only any_plan.cu needs nvcc.
#pragma once

#include <cuda_runtime_api.h>

#include <cstdint>
#include <memory>

namespace exported {

enum class Pixel : std::uint8_t { kU8, kMatlabU8, kF16, kF32, kF64 };
enum class Memory : std::uint8_t { kDevice, kPageable, kPinned, kManaged };

struct Shape {
  Pixel pixel = Pixel::kF32;
  int width = 0;
  int height = 0;
  int rounds = 0;
  std::int64_t batch = 1;
};

struct Choice {
  int winner = -1;
  bool exact = false;
  double swept_us = 0;  ///< The winner's time in the header's table.
};

class AnyPlan {
 public:
  virtual ~AnyPlan() = default;

  [[nodiscard]] virtual cudaError_t status() const = 0;
  virtual cudaError_t run(const void* in, void* out, cudaStream_t stream) = 0;
  virtual cudaError_t run_host(const void* in, void* out, std::int64_t frames) = 0;
  [[nodiscard]] virtual Choice choice(Memory memory, std::int64_t frames) const = 0;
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
