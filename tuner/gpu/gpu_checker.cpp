#include "tuner/gpu/gpu_checker.hpp"

#include <algorithm>

#include "kernels/probes/probes.hpp"
#include "tuner/gpu/cuda_check.hpp"

namespace gtune {
namespace {

constexpr std::size_t kWindowBytes = std::size_t{16} << 20U;
constexpr unsigned kCheckingThreads = 256;

}  // namespace

GpuChecker::GpuChecker(const Dataset& dataset, const GpuArrays& arrays)
    : dataset_{dataset},
      arrays_{arrays},
      window_{gpu_memory(kWindowBytes)},
      staging_{pinned_memory(kWindowBytes)},
      verdict_{gpu_memory(sizeof(probes::Comparison))} {
  const auto upload = [&](const Bytes& bytes) {
    runtime::Allocation memory = gpu_memory(bytes.size());
    arrays.copy(memory.get(), bytes);
    return memory;
  };
  for (const Bytes& bytes : dataset.inputs) inputs_.push_back(upload(bytes));
  for (const Bytes& bytes : dataset.expected) expected_.push_back(upload(bytes));
  for (const Bytes& bytes : dataset.exact) exact_.push_back(upload(bytes));
  if (exact_.empty()) exact_ = expected_;
  arrays_.wait();
}

void GpuChecker::fill_inputs(const CallerBuffers& buffers, CallerMemory memory) const {
  for (std::size_t i = 0; i < inputs_.size(); ++i) {
    const std::span<std::byte> input = buffers.inputs()[i];
    const Bytes& pattern = dataset_.inputs[i];
    if (memory != CallerMemory::kDevice) {
      fill_repeating(input, pattern);
      continue;
    }
    for (std::size_t at = 0; at < input.size(); at += pattern.size())
      arrays_.copy(&input[at], {inputs_[i].get(), std::min(pattern.size(), input.size() - at)});
  }
  arrays_.wait();
}

void GpuChecker::poison_outputs(const CallerBuffers& buffers, CallerMemory memory) const {
  for (std::size_t i = 0; i < buffers.outputs().size(); ++i) {
    const std::span<std::byte> output = with_guards(buffers.outputs()[i]);
    if (memory == CallerMemory::kDevice) {
      arrays_.fill(output, kPoison);
    } else {
      poison(output);
    }
  }
  restore(buffers, memory);
}

bool GpuChecker::is_in_place(std::size_t input) const {
  return std::ranges::count(dataset_.signature.in_place, input, &runtime::InPlace::input) > 0;
}

void GpuChecker::poison_around_inputs(const CallerBuffers& buffers, std::byte value) const {
  for (std::size_t i = 0; i < inputs_.size(); ++i) {
    if (is_in_place(i)) continue;
    for (const std::span<std::byte> guard : guards_of(buffers.inputs()[i])) arrays_.fill(guard, value);
  }
}

void GpuChecker::poison_shared_memory() const {
  const runtime::Gpu gpu = arrays_.gpu();
  arrays_.backend().launch(
      probes::poison_shared_kernel(),
      {{static_cast<unsigned>(gpu.multiprocessors * 2)}, {kCheckingThreads}, gpu.shared_bytes_per_block},
      arrays_.stream(), static_cast<unsigned>(gpu.shared_bytes_per_block));
  check(arrays_.backend().take_status(), "poisoning shared memory");
}

void GpuChecker::restore(const CallerBuffers& buffers, CallerMemory memory) const {
  if (memory == CallerMemory::kDevice) {
    check(enqueue_restore(buffers, arrays_.stream()), "restoring the data");
  } else {
    for (const auto& [input, output] : dataset_.signature.in_place)
      fill_repeating(buffers.inputs()[input], dataset_.inputs[input]);
  }
  arrays_.wait();
}

cudaError_t GpuChecker::enqueue_restore(const CallerBuffers& buffers, cudaStream_t stream) const {
  for (const auto& [input, output] : dataset_.signature.in_place) {
    const std::span<std::byte> buffer = buffers.inputs()[input];
    const std::size_t period = dataset_.inputs[input].size();
    for (std::size_t at = 0; at < buffer.size(); at += period) {
      const std::size_t bytes = std::min(period, buffer.size() - at);
      GTUNE_TRY(arrays_.enqueue_restore(&buffer[at], {inputs_[input].get(), bytes}, stream));
    }
  }
  return cudaSuccess;
}

/// The driver copies pageable memory on one thread, which would take longer than the trial.
void GpuChecker::bring_to_window(std::span<const std::byte> results, CallerMemory memory) const {
  if (memory != CallerMemory::kPinned) {
    arrays_.wait();
    fill_repeating({staging_.get(), results.size()}, results);
    results = {staging_.get(), results.size()};
  }
  arrays_.copy(window_.get(), results);
}

probes::Comparison GpuChecker::compare(const Operands& operands, CallerMemory memory) const {
  const std::size_t size = element_bytes(operands.type);
  const runtime::Geometry geometry{{static_cast<unsigned>(arrays_.gpu().multiprocessors * 4)},
                                   {kCheckingThreads}};
  arrays_.fill({verdict_.get(), sizeof(probes::Comparison)}, std::byte{0});
  for (std::size_t at = 0; at < operands.actual.size();) {
    const std::size_t phase = at % operands.period_bytes;
    const std::size_t bytes =
        std::min({operands.actual.size() - at, operands.period_bytes - phase, kWindowBytes});
    const std::byte* actual = &operands.actual[at];
    if (memory != CallerMemory::kDevice) {
      bring_to_window({actual, bytes}, memory);
      actual = window_.get();
    }
    const std::byte* exact =
        operands.exact == nullptr ? nullptr : operands.exact + phase / size * sizeof(double);
    arrays_.backend().launch(probes::compare_kernel(operands.type), geometry, arrays_.stream(), actual,
                             operands.expected + phase, exact, bytes / size, at / size, operands.tolerance,
                             verdict_.get());
    at += bytes;
  }
  check(arrays_.backend().take_status(), "comparing");
  return arrays_.read<probes::Comparison>(verdict_.get());
}

void GpuChecker::check_outputs(const CallerBuffers& buffers, CallerMemory memory,
                               Measurement& measurement) const {
  for (std::size_t i = 0; i < expected_.size(); ++i) {
    const BufferSpec& spec = dataset_.signature.outputs[i];
    const Operands operands{buffers.outputs()[i],        expected_[i].get(), exact_[i].get(),
                            dataset_.expected[i].size(), spec.type,          dataset_.tolerance};
    judge(dataset_, spec, buffers.items(), compare(operands, memory), measurement);
  }
}

void GpuChecker::check_surroundings(const CallerBuffers& buffers, CallerMemory memory,
                                    std::byte around_inputs, Measurement& measurement) const {
  const auto check_guards = [&](std::span<std::byte> buffer, const BufferSpec& spec, std::byte value) {
    if (!arrays_.guards_hold(buffer, value)) mark_wrong("it wrote outside '" + spec.name + "'", measurement);
  };
  for (std::size_t i = 0; i < buffers.outputs().size(); ++i)
    check_guards(buffers.outputs()[i], dataset_.signature.outputs[i], kPoison);
  // Every kernel runs in GPU memory first, so the inputs are checked only there.
  for (std::size_t i = 0; memory == CallerMemory::kDevice && i < inputs_.size(); ++i) {
    if (is_in_place(i)) continue;
    const BufferSpec& spec = dataset_.signature.inputs[i];
    const Operands operands{buffers.inputs()[i],       inputs_[i].get(), nullptr,
                            dataset_.inputs[i].size(), spec.type,        0};
    if (compare(operands, memory).mismatches > 0)
      mark_wrong("it changed its input '" + spec.name + "'", measurement);
    check_guards(buffers.inputs()[i], spec, around_inputs);
  }
}

}  // namespace gtune
