#pragma once

#include "tests/export/any_plan.hpp"

namespace exported {

/// In the order of gtune's precisions.
enum class Pixel : std::uint8_t { kU8, kF16, kF32, kF64 };

std::unique_ptr<AnyPlan> make_add_plan(Pixel pixel, int width, int height, std::int64_t batch);

}  // namespace exported
