#pragma once

namespace gtune::spectrum {

/// The output is the bins (0..3, 0..3), row by row, each as its real and its imaginary part.
constexpr int kBinsPerSide = 4;
constexpr int kBins = kBinsPerSide * kBinsPerSide;

}  // namespace gtune::spectrum
