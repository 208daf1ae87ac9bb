#pragma once

#include "tests/export/any_plan.hpp"

namespace exported {

/// Both are in the order of gtune's own.
enum class Pixel : std::uint8_t { kU8, kF16, kF32, kF64 };
enum class Op : std::uint8_t { kSum, kMin, kMax };

struct Reduction {
  Pixel pixel = Pixel::kF32;
  Op op = Op::kSum;
  int width = 0;
  int height = 0;
  std::int64_t batch = 1;
  bool deterministic = false;

  [[nodiscard]] std::int64_t length() const { return std::int64_t{width} * height; }
};

std::unique_ptr<AnyPlan> make_plan(const Reduction& reduction);

}  // namespace exported
