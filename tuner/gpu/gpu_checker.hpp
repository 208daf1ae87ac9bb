#pragma once

#include "tuner/gpu/verify/gpu_arrays.hpp"
#include "tuner/measure/caller_buffers.hpp"
#include "tuner/measure/verification.hpp"

namespace gtune {

/// A copy of a dataset in GPU memory, which is used to fill buffers and to check results.
class GpuChecker {
 public:
  GpuChecker(const Dataset& dataset, const GpuArrays& arrays);

  [[nodiscard]] const Dataset& dataset() const { return dataset_; }

  [[nodiscard]] const std::vector<runtime::Allocation>& inputs() const { return inputs_; }

  void fill_inputs(const CallerBuffers& buffers, CallerMemory memory) const;
  /// Poisons the outputs, and then restores those that are also inputs.
  void poison_outputs(const CallerBuffers& buffers, CallerMemory memory) const;
  /// For buffers on the GPU. Asynchronous.
  void poison_around_inputs(const CallerBuffers& buffers, std::byte value) const;
  /// Poisons the shared memory of every multiprocessor. Asynchronous.
  void poison_shared_memory() const;

  [[nodiscard]] bool has_in_place() const { return !dataset_.signature.in_place.empty(); }
  /// Restores the original contents of the in-place buffers, and waits.
  void restore(const CallerBuffers& buffers, CallerMemory memory) const;
  /// Like `restore`, for GPU memory. Asynchronous and capturable.
  cudaError_t enqueue_restore(const CallerBuffers& buffers, cudaStream_t stream) const;

  /// For a dataset that has answers.
  void check_outputs(const CallerBuffers& buffers, CallerMemory memory, Measurement& measurement) const;
  /// Checks that the guard bytes, and inputs in GPU memory, are unchanged.
  void check_surroundings(const CallerBuffers& buffers, CallerMemory memory, std::byte around_inputs,
                          Measurement& measurement) const;

 private:
  /// `actual` against `expected`, which repeats after `period_bytes`.
  struct Operands {
    std::span<const std::byte> actual;
    const std::byte* expected;
    const std::byte* exact;
    std::size_t period_bytes;
    ElementType type;
    double tolerance;
  };

  [[nodiscard]] probes::Comparison compare(const Operands& operands, CallerMemory memory) const;
  void bring_to_window(std::span<const std::byte> results, CallerMemory memory) const;
  [[nodiscard]] bool is_in_place(std::size_t input) const;

  const Dataset& dataset_;
  const GpuArrays& arrays_;
  std::vector<runtime::Allocation> inputs_;
  std::vector<runtime::Allocation> expected_;
  std::vector<runtime::Allocation> exact_;
  runtime::Allocation window_;  ///< Results in host memory are copied here to be compared.
  runtime::Allocation staging_;
  runtime::Allocation verdict_;
};

}  // namespace gtune
