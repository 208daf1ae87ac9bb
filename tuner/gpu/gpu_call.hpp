#pragma once

#include "kernels/runtime/pipeline.hpp"
#include "tuner/gpu/recycling_host.hpp"
#include "tuner/measure/caller_buffers.hpp"

namespace gtune {

/// One call of one configuration on the whole batch, as a user would make it.
class GpuCall {
 public:
  GpuCall(std::shared_ptr<runtime::CudaBackend> backend, RecyclingHost& host, const runtime::Job& job,
          const runtime::Transfer& transfer, const CallerBuffers& buffers, std::int64_t batch);

  /// For data in GPU memory. A batch that is larger than the buffers reuses them repeatedly.
  cudaError_t enqueue(cudaStream_t stream);

  /// For data in host memory; waits for the result. Managed pages are touched before and after the call, as a
  /// caller does by writing the input and reading the output.
  void run();

  [[nodiscard]] const std::byte* scratch() const { return pipeline_.scratch(); }

 private:
  std::shared_ptr<runtime::CudaBackend> backend_;
  RecyclingHost& host_;
  runtime::Pipeline pipeline_;
  const CallerBuffers& buffers_;
  std::int64_t batch_;
  bool managed_;
};

}  // namespace gtune
