#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>

namespace exported {

/// cub::DeviceHistogram::HistogramEven on one image. Without `scratch`, it only sets `scratch_bytes`.
cudaError_t cub_histogram(void* scratch, std::size_t& scratch_bytes, const void* in, int pixels, void* counts,
                          cudaStream_t stream);

}  // namespace exported
