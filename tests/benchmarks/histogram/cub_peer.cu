#include <cub/device/device_histogram.cuh>

#include "tests/benchmarks/histogram/cub_peer.hpp"

namespace exported {

cudaError_t cub_histogram(void* scratch, std::size_t& scratch_bytes, const void* in, int pixels, void* counts,
                          cudaStream_t stream) {
  return cub::DeviceHistogram::HistogramEven(scratch, scratch_bytes, static_cast<const unsigned char*>(in),
                                             static_cast<unsigned*>(counts), 257, 0, 256, pixels, stream);
}

}  // namespace exported
