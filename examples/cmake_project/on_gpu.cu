#include <stdexcept>

#include "frames.hpp"
#include "histogram_tuned.h"
#include "smooth_tuned.h"

std::vector<unsigned> counts_after_smoothing(const Frame& frame) {
  gtune::smooth::Plan<unsigned char> smooth(frame.width, frame.height, kRounds);
  gtune::histogram::Plan histogram(frame.width, frame.height);
  std::vector<unsigned char> smoothed(frame.pixels.size());
  std::vector<unsigned> counts(256);
  cudaError_t status = smooth.run_host(frame.pixels.data(), smoothed.data());
  if (status == cudaSuccess) status = histogram.run_host(smoothed.data(), counts.data());
  if (status != cudaSuccess) throw std::runtime_error{cudaGetErrorString(status)};
  return counts;
}
