// Typed arrays in GPU memory, and the probes that work on them.
#pragma once

#include "kernels/probes/array.hpp"
#include "kernels/probes/probes.hpp"
#include "kernels/runtime/cuda_backend.hpp"
#include "tuner/gpu/cuda_check.hpp"
#include "tuner/gpu/gpu_call.hpp"

namespace gtune {

/// Copies of a GpuArray share its memory. An array with no memory reads as zeros.
struct GpuArray {
  runtime::Allocation memory;
  ElementType type = ElementType::kU8;
  std::size_t count = 0;

  [[nodiscard]] std::span<std::byte> bytes() const { return {memory.get(), count * element_bytes(type)}; }
  [[nodiscard]] GpuArray slice(std::size_t first, std::size_t length) const;
  [[nodiscard]] probes::Array for_probes() const { return {memory.get(), count, type}; }
};

/// What a call left in an output, and what was there before if the output is also an input.
struct GpuChange {
  GpuArray after;
  GpuArray before;

  [[nodiscard]] probes::Change for_probes() const { return {after.for_probes(), before.for_probes()}; }
};

/// See probes::Survey. The lowest and the highest are those of the finite values.
struct Survey {
  std::size_t non_finite = 0;
  std::size_t changed = 0;
  std::size_t changed_end = 0;
  bool holds_small_integers = false;
  double lowest = 0;
  double highest = 0;
};

/// All work goes into one stream, so released memory can be reused at once. Throws CudaError.
class GpuArrays {
 public:
  GpuArrays(runtime::CudaBackend& probes, cudaStream_t stream);

  [[nodiscard]] cudaStream_t stream() const { return stream_; }
  [[nodiscard]] runtime::CudaBackend& backend() const { return probes_; }
  [[nodiscard]] runtime::Gpu gpu() const { return probes_.gpu(); }

  [[nodiscard]] GpuArray make(ElementType type, std::size_t count);
  /// `bytes` may lie in any kind of memory.
  [[nodiscard]] GpuArray copy_of(std::span<const std::byte> bytes, ElementType type);
  void copy(std::byte* to, std::span<const std::byte> from) const;
  void fill(std::span<std::byte> memory, std::byte value) const;
  [[nodiscard]] Bytes download(std::span<const std::byte> bytes) const;
  [[nodiscard]] double value_at(const std::byte* data, ElementType type, std::size_t index) const;
  [[nodiscard]] bool holds_only(std::span<const std::byte> memory, std::byte value) const;
  /// Whether the guard bytes on both sides of the buffer still have this value.
  [[nodiscard]] bool guards_hold(std::span<std::byte> buffer, std::byte value) const;
  void wait() const;
  void release_unused() { pool_.release_unused(); }

  /// Copies with a kernel, so that a graph does not wait for a copy engine.
  [[nodiscard]] cudaError_t enqueue_restore(std::byte* to, std::span<const std::byte> from,
                                            cudaStream_t stream) const;

  /// Launches a probe that loops over `items` indices.
  template <class... Arguments>
  void launch(probes::VerificationProbe probe, std::size_t items, const Arguments&... arguments) const {
    probes_.launch(probes::verification_kernel(probe), geometry_for(items), stream_, arguments...);
    check(probes_.take_status(), "launching a probe");
  }

  /// Like `launch`, for a probe that accumulates into its last argument, a zeroed `Result`. Waits for the
  /// result.
  template <class Result, class... Arguments>
  [[nodiscard]] Result gather(probes::VerificationProbe probe, std::size_t items,
                              const Arguments&... arguments) const {
    static_assert(sizeof(Result) <= kResultBytes);
    fill({result_.get(), sizeof(Result)}, std::byte{0});
    launch(probe, items, arguments..., result_.get());
    return read<Result>(result_.get());
  }

  template <class Result>
  [[nodiscard]] Result read(const std::byte* memory) const {
    Result result{};
    copy(reinterpret_cast<std::byte*>(&result), {memory, sizeof result});
    wait();
    return result;
  }

  [[nodiscard]] Survey survey(const GpuChange& change) const;

 private:
  static constexpr std::size_t kResultBytes = 64;

  [[nodiscard]] runtime::Geometry geometry_for(std::size_t items) const;

  runtime::CudaBackend& probes_;
  cudaStream_t stream_;
  BlockPool pool_{runtime::allocate_on_gpu};
  runtime::Allocation result_;
};

/// The gap between 1 and the next value of a floating-point type.
double epsilon_of(ElementType type);

}  // namespace gtune
