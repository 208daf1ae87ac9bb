// The few bins that are wanted, summed directly.
#pragma once

#include <array>
#include <complex>
#include <numbers>
#include <vector>

#include "kernels/runtime/backend.hpp"
#include "tests/families/spectrum/bins.hpp"

namespace gtune::spectrum {

/// exp(-2 pi i n / size) for each n.
inline std::vector<std::complex<double>> roots_of_unity(std::int64_t size) {
  std::vector<std::complex<double>> roots(size);
  for (std::int64_t n = 0; n < size; ++n) {
    roots[n] = std::polar(1.0, -2 * std::numbers::pi * static_cast<double>(n) / static_cast<double>(size));
  }
  return roots;
}

/// The sums are kept in doubles, whatever `Real` is.
template <class Real>
void sum_bins(std::int64_t width, std::int64_t height, const runtime::Buffers& buffers, std::int64_t items) {
  const auto across = roots_of_unity(width);
  const auto down = roots_of_unity(height);
  const auto* a = reinterpret_cast<const Real*>(buffers.inputs[0]);
  const auto* b = reinterpret_cast<const Real*>(buffers.inputs[1]);
  auto* out = reinterpret_cast<Real*>(buffers.outputs[0]);
  for (std::int64_t item = 0; item < items; ++item) {
    std::array<std::complex<double>, kBins> bins{};
    for (std::int64_t y = 0; y < height; ++y, a += width, b += width) {
      for (int u = 0; u < kBinsPerSide; ++u) {
        std::complex<double> row;
        for (std::int64_t x = 0; x < width; ++x) row += double{a[x]} * b[x] * across[u * x % width];
        for (int v = 0; v < kBinsPerSide; ++v) bins[v * kBinsPerSide + u] += row * down[v * y % height];
      }
    }
    for (const std::complex<double>& bin : bins) {
      *out++ = static_cast<Real>(bin.real() / static_cast<double>(width * height));
      *out++ = static_cast<Real>(bin.imag() / static_cast<double>(width * height));
    }
  }
}

}  // namespace gtune::spectrum
