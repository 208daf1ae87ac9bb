// Pixels at both ends of a type's range, for the kernels and the CPU version alike.
#pragma once

#include <cmath>
#include <functional>

#include "kernels/dataset.hpp"
#include "tests/kernels/smooth/workloads.hpp"

namespace gtune::smooth {

using Smoother = std::function<harness::Batch(const harness::Batch&)>;

/// The sweep's own patterns, but for the last, which is ordinary noise.
inline void expect_right_on_patterns(const Workload& workload, const Smoother& smoother) {
  std::vector<Pattern> patterns = patterns_for(workload);
  patterns.pop_back();
  for (const Pattern& pattern : patterns) {
    const harness::Batch inputs = inputs_of(family().signature(workload), pattern, workload.batch, 1);
    EXPECT_TRUE(harness::matches_reference(family(), workload, inputs, smoother(inputs))) << pattern.name;
  }
}

/// One image of tiny pixels, with the largest number in its last rows, a NaN and an infinity. Each pixel of
/// the result is judged by its own size.
inline void expect_each_pixel_right(const Workload& workload, const Smoother& smoother) {
  const ElementType type = workload.precision;
  const auto pick = [&](double f16, double f32, double f64) {
    return type == ElementType::kF16 ? f16 : type == ElementType::kF32 ? f32 : f64;
  };
  const double tiny = pick(0x1p-22, 0x1p-125, 0x1p-1021);
  const double largest = pick(65504, 0x1.fffffep127, 0x1.fffffffffffffp1023);
  const auto pixels = static_cast<std::size_t>(workload.size.elements());
  std::vector<double> image(pixels);
  for (std::size_t i = 0; i < pixels; ++i) image[i] = tiny * (1 + random_unit(1, i));
  for (std::int64_t row = 0; row < 3; ++row)
    std::fill_n(image.rbegin() + row * workload.size.width(), 3, largest);
  image[pixels / 2 + workload.size.width() / 3] = NAN;
  image[pixels / 3 + workload.size.width() / 2] = HUGE_VAL;

  const harness::Batch inputs{convert(std::as_bytes(std::span{image}), ElementType::kF64, type)};
  const gtune::Bytes expected = harness::run_reference(family(), workload, inputs)[0];
  const gtune::Bytes actual = smoother(inputs)[0];
  for (std::size_t i = 0; i < pixels; ++i) {
    const double right = element_at(expected.data(), type, i);
    const double allowed = std::isfinite(right) ? family().task(workload).tolerance * right : 0;
    ASSERT_LE(probes::gap_between(element_at(actual.data(), type, i), right), allowed)
        << i << " is not " << right;
  }
}

}  // namespace gtune::smooth
