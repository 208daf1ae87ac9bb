// Synthetic test images. Header-only, since the benchmarks link none of gtune's libraries.
#pragma once

#include <algorithm>
#include <cstdint>

#include "kernels/histogram/problem.hpp"

namespace gtune::histogram {

/// Each seed gives another image.
struct SyntheticImage {
  Content content = Content::kPhoto;
  std::int64_t width = 0;
  std::int64_t height = 0;
  std::uint64_t seed = 0;

  void fill_row(std::int64_t y, unsigned char* row) const {
    if (content == Content::kFlat) {
      std::fill_n(row, width, static_cast<unsigned char>(seed * 101));
      return;
    }
    const std::uint64_t start = mixed(mixed(seed) + static_cast<std::uint64_t>(y));
    std::uint64_t bits = 0;
    for (std::int64_t x = 0; x < width; ++x, bits >>= 8U) {
      if (x % 8 == 0) bits = mixed(start + static_cast<std::uint64_t>(x));
      row[x] = static_cast<unsigned char>(bits);
    }
    if (content == Content::kPhoto) turn_noise_into_scene(y, row);
  }

  void fill(unsigned char* image) const {
    for (std::int64_t y = 0; y < height; ++y) fill_row(y, image + y * width);
  }

 private:
  static std::uint64_t mixed(std::uint64_t bits) {
    bits = (bits + 1) * 0x9e3779b97f4a7c15U;
    bits = (bits ^ bits >> 32U) * 0xd6e8feb86659fd93U;
    return bits ^ bits >> 32U;
  }

  /// A sky that burns out to white above; below it a textured slope, which sinks into black shadow.
  void turn_noise_into_scene(std::int64_t y, unsigned char* row) const {
    const float down = (static_cast<float>(y) + 0.5F) / static_cast<float>(height);
    const float exposure = static_cast<float>(mixed(seed) % 64) - 32;
    const bool is_sky = down < 0.4F;
    const float left = exposure + (is_sky ? 330 - 300 * down : 130 - 220 * down);
    const float step = (is_sky ? -110.0F : 170.0F) / static_cast<float>(width);
    const float grain = is_sky ? 0.015F : 0.16F;
    for (std::int64_t x = 0; x < width; ++x) {
      const float level = left + step * static_cast<float>(x) + grain * static_cast<float>(row[x] - 128);
      row[x] = static_cast<unsigned char>(std::clamp(level, 0.0F, 255.0F));
    }
  }
};

}  // namespace gtune::histogram
