#include <algorithm>
#include <cstring>

#include "kernels/probes/probes.hpp"
#include "profiler/analysis/roofline.hpp"
#include "tuner/gpu/cuda_check.hpp"
#include "tuner/gpu/gpu_clock.hpp"
#include "tuner/measure/caller_buffers.hpp"

namespace gtune {
namespace {

constexpr std::size_t kMiB = std::size_t{1} << 20U;
constexpr std::size_t kUnitBytes = 16;
constexpr unsigned kThreads = 256;
constexpr Sampling kSampling{1000, 7, 15, 0.01, 30e3, 5};

class PeakProbes {
 public:
  PeakProbes(runtime::CudaBackend& backend, GpuClock& clock, const DeviceInfo& gpu)
      : backend_{backend},
        clock_{clock},
        gpu_{gpu},
        bytes_{std::clamp(static_cast<std::size_t>(gpu.memory_bytes) / 32 / kMiB * kMiB, 64 * kMiB,
                          1024 * kMiB)},
        from_{gpu_memory(bytes_)},
        to_{gpu_memory(bytes_)} {
    check(cudaMemsetAsync(from_.get(), 0x5a, bytes_, clock_.stream()), "filling memory");
  }

  void bandwidths(Peaks& peaks) {
    const auto blocks = static_cast<unsigned>(bytes_ / kUnitBytes / kThreads);
    peaks[peak::kMemory] = 2e-3 * static_cast<double>(bytes_) /
                           kernel_us(probes::copy_kernel(), {{blocks}, {kThreads}}, from_.get(), to_.get());
    check(cudaMemsetAsync(to_.get(), 0, bytes_, clock_.stream()), "clearing memory");
    const double read_us = kernel_us(probes::read_kernel(), {{blocks}, {kThreads}}, to_.get());
    peaks[peak::kRead] = std::max(peaks[peak::kMemory], 1e-3 * static_cast<double>(bytes_) / read_us);
    // The source and destination fill a third of L2, because large GPUs keep a line in both L2 partitions.
    const auto units = static_cast<unsigned>(gpu_.l2_bytes / 6 / static_cast<std::int64_t>(kUnitBytes));
    constexpr unsigned kRepeats = 64;
    peaks[peak::kL2] =
        2e-3 * units * kUnitBytes * kRepeats /
        kernel_us(probes::copy_repeatedly_kernel(), full_gpu(8), from_.get(), to_.get(), units, kRepeats);
  }

  void arithmetic(Peaks& peaks) {
    constexpr int kSteps = 512;
    const runtime::Geometry geometry = full_gpu(16);
    const auto rate = [&](ElementType type, int lanes, auto factor) {
      peaks[peak::arithmetic(type)] =
          1e-3 * geometry.grid.x * kThreads * kSteps * probes::kChains * lanes /
          kernel_us(probes::multiply_adds_kernel(type), geometry, to_.get(), factor, kSteps);
    };
    constexpr unsigned kTwoHalves = 0x38003800;
    rate(ElementType::kF16, 2, kTwoHalves);
    rate(ElementType::kF32, 1, 0.5F);
    rate(ElementType::kF64, 1, 0.5);
  }

  void launches(Peaks& peaks) {
    peaks[peak::kLaunchInGraph] = kernel_us(probes::nothing_kernel(), {});
    peaks[peak::kLaunchAndWait] = host_us([&] {
      backend_.launch(probes::nothing_kernel(), {}, clock_.stream());
      check(backend_.take_status(), "launching a probe");
    });
    constexpr int kQueued = 200;
    peaks[peak::kLaunchQueued] = host_us([&] {
                                   for (int i = 0; i < kQueued; ++i)
                                     backend_.launch(probes::nothing_kernel(), {}, clock_.stream());
                                   check(backend_.take_status(), "launching a probe");
                                 }) /
                                 kQueued;
  }

  void copies(Peaks& peaks) {
    constexpr std::size_t kLargest = peak::kCopyBytes.back();
    const runtime::Allocation pinned = pinned_memory(2 * kLargest);
    const runtime::Allocation pageable = allocate_pageable(kLargest);
    std::memset(pageable.get(), 1, kLargest);
    const runtime::OwnedStream second = make_stream();
    const auto copy = [](void* to, const void* from, std::size_t bytes, cudaStream_t stream) {
      check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream), "copying");
    };
    for (const std::size_t bytes : peak::kCopyBytes) {
      for (std::byte* host : {pinned.get(), pageable.get()}) {
        peaks[peak::copy(true, host == pageable.get(), bytes)] =
            host_us([&] { copy(to_.get(), host, bytes, clock_.stream()); });
        peaks[peak::copy(false, host == pageable.get(), bytes)] =
            host_us([&] { copy(host, from_.get(), bytes, clock_.stream()); });
      }
    }
    // The peak is the best rate observed: a shared interconnect is often slower, and small copies may be
    // faster than large ones.
    const auto best_gbps = [&](bool up, bool down) {
      double best = 0;
      for (const std::size_t bytes : {2 * kMiB, kLargest}) {
        const Timing timing = host_timing([&] {
          for (std::size_t at = 0; at < kLargest; at += bytes) {
            if (up) copy(to_.get() + at, pinned.get() + at, bytes, clock_.stream());
            if (down) copy(pinned.get() + kLargest + at, from_.get() + at, bytes, second.get());
          }
          check(cudaStreamSynchronize(second.get()), "copying");
        });
        best = std::max(best, (up && down ? 2e-3 : 1e-3) * kLargest / std::ranges::min(timing.samples_us));
      }
      return best;
    };
    peaks[peak::kUpload] = best_gbps(true, false);
    peaks[peak::kDownload] = best_gbps(false, true);
    peaks[peak::kBothWays] = best_gbps(true, true);
  }

 private:
  [[nodiscard]] runtime::Geometry full_gpu(int blocks_per_multiprocessor) const {
    return {{static_cast<unsigned>(gpu_.processors * blocks_per_multiprocessor)}, {kThreads}};
  }

  template <class... Arguments>
  double kernel_us(const runtime::Kernel& kernel, const runtime::Geometry& geometry, Arguments... arguments) {
    const GpuClock::Enqueue call = [&](cudaStream_t stream) {
      backend_.launch(kernel, geometry, stream, arguments...);
      return backend_.take_status();
    };
    return sample_in_turn({clock_.timer(call, clock_.once_us(call), kSampling, Cache::kWarm)}, kSampling)
        .front()
        .median_us;
  }

  double host_us(const std::function<void()>& enqueue) { return host_timing(enqueue).median_us; }

  Timing host_timing(const std::function<void()>& enqueue) {
    const auto call = [&] {
      enqueue();
      check(cudaStreamSynchronize(clock_.stream()), "running a probe");
    };
    return sample_in_turn({host_timer(call, wall_us(call), kSampling)}, kSampling).front();
  }

  runtime::CudaBackend& backend_;
  GpuClock& clock_;
  const DeviceInfo& gpu_;
  std::size_t bytes_;
  runtime::Allocation from_;
  runtime::Allocation to_;
};

}  // namespace

Peaks measure_gpu_peaks(runtime::CudaBackend& backend, GpuClock& clock, const DeviceInfo& gpu) {
  PeakProbes probes{backend, clock, gpu};
  clock.warm_up();
  Peaks peaks;
  probes.bandwidths(peaks);
  probes.arithmetic(peaks);
  probes.launches(peaks);
  probes.copies(peaks);
  if (gpu.host.ends_with(kSharedMemoryLink))
    peaks[peak::kSharedWithHost] = static_cast<double>(gpu.memory_bytes);
  return peaks;
}

}  // namespace gtune
