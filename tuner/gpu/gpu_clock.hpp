#pragma once

#include <functional>

#include "common/channel.hpp"
#include "db/records/device.hpp"
#include "kernels/runtime/cuda_backend.hpp"
#include "tuner/measure/sampling.hpp"

namespace gtune {

/// Times work on the GPU by the GPU's own clock.
class GpuClock {
 public:
  using Enqueue = std::function<cudaError_t(cudaStream_t)>;

  /// The backend must have the probes by the time that anything is timed.
  GpuClock(runtime::CudaBackend& backend, const DeviceInfo& gpu);

  [[nodiscard]] cudaStream_t stream() const { return stream_.get(); }

  /// One call, with the host's delays in it.
  double once_us(const Enqueue& call);

  /// Calls replayed back to back as a graph, so that neither the host nor the events' half microsecond shows.
  /// With a cold cache each follows a flush, and a graph of the flushes alone is subtracted. So is
  /// `restore`, which precedes each call.
  Timer timer(const Enqueue& call, double first_call_us, const Sampling& sampling, Cache cache,
              const Enqueue& restore = {});

  /// Replaces all that L2 holds, and waits.
  void flush_l2();

  /// Whether other programs' kernels take turns with these.
  bool is_shared();

  /// Keeps the GPU busy until its clock has risen, if it has been idle.
  void warm_up();

 private:
  cudaError_t enqueue_flush(cudaStream_t stream);
  std::function<double()> replay(const Enqueue& call, std::int64_t calls);
  Timer timer_after(const Enqueue& untimed, const Enqueue& call, double first_call_us,
                    const Sampling& sampling);

  runtime::CudaBackend& backend_;
  std::size_t flush_bytes_;
  runtime::OwnedStream stream_;
  runtime::OwnedEvent start_;
  runtime::OwnedEvent stop_;
  runtime::Allocation zeros_;
  Clock::time_point last_busy_;
};

}  // namespace gtune
