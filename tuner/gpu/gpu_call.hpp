// One call on a GPU, and the memory that its pipeline takes.
#pragma once

#include <vector>

#include "kernels/runtime/pipeline.hpp"
#include "profiler/capture/tracer.hpp"
#include "tuner/measure/caller_buffers.hpp"

namespace gtune {

/// A pool that reuses free blocks of one kind of memory. Pinning memory takes far longer than a trial.
class BlockPool {
 public:
  using Allocate = cudaError_t (*)(runtime::Allocation&, std::size_t);

  explicit BlockPool(Allocate allocate) : allocate_{allocate} {}

  cudaError_t take(runtime::Allocation& owner, std::size_t bytes);
  void release_unused();

 private:
  struct Block {
    runtime::Allocation memory;
    std::size_t bytes;
  };

  Allocate allocate_;
  std::vector<Block> blocks_;
};

/// Gives the pipeline poisoned memory, so that no trial benefits from data that an earlier trial left there.
/// Also records the host's own copies for a trace.
class RecyclingHost final : public runtime::Host {
 public:
  cudaError_t gpu_memory(runtime::Allocation& owner, std::size_t bytes) override;
  cudaError_t pinned_memory(runtime::Allocation& owner, std::size_t bytes) override;
  void stage(runtime::CopyTeam& team, std::byte* to, const std::byte* from, std::size_t bytes) override;

  template <class Copy>
  void on_host(const char* name, std::size_t bytes, const Copy& copy) {
    if (spans_ == nullptr) return copy();
    const std::int64_t start_ns = Tracer::now_ns();
    copy();
    spans_->push_back({name, start_ns, Tracer::now_ns(), static_cast<std::int64_t>(bytes)});
  }

  /// Null stops the recording.
  void note_copies_in(std::vector<HostSpan>* spans) { spans_ = spans; }
  void release_unused();

 private:
  BlockPool gpu_{runtime::allocate_on_gpu};
  BlockPool pinned_{runtime::allocate_pinned};
  std::vector<HostSpan>* spans_ = nullptr;
};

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
