#include "tuner/measure/caller_buffers.hpp"

#include <algorithm>
#include <cstdlib>

#include "tuner/measure/verification.hpp"

#include <numeric>

namespace gtune {

CallerBuffers::CallerBuffers(const Signature& signature, std::int64_t items, const Allocator& allocate)
    : items_{items} {
  const auto take = [&](const BufferSpec& spec) {
    const std::size_t bytes = spec.bytes() * static_cast<std::size_t>(items);
    // A large buffer starts on a GPU page boundary, as the user's buffer will. The buffers' relative
    // positions decide which memory banks they share.
    constexpr std::size_t kGpuPageBytes = std::size_t{2} << 20U;
    const std::size_t lead_bytes = bytes > kGpuPageBytes / 2 ? kGpuPageBytes : kGuardBytes;
    return std::span{memory_.emplace_back(allocate(lead_bytes + bytes + kGuardBytes)).get() + lead_bytes,
                     bytes};
  };
  for (const BufferSpec& spec : signature.inputs) {
    const bool is_in_place =
        std::ranges::count(signature.in_place, inputs_.size(), &runtime::InPlace::input) > 0;
    inputs_.push_back(is_in_place ? std::span<std::byte>{} : take(spec));
  }
  for (const BufferSpec& spec : signature.outputs) outputs_.push_back(take(spec));
  for (const auto& [input, output] : signature.in_place) inputs_[input] = outputs_[output];
}

std::span<std::byte> with_guards(std::span<std::byte> buffer) {
  return {buffer.data() - kGuardBytes, buffer.size() + 2 * kGuardBytes};
}

std::array<std::span<std::byte>, 2> guards_of(std::span<std::byte> buffer) {
  return {with_guards(buffer).first(kGuardBytes), with_guards(buffer).last(kGuardBytes)};
}

runtime::Buffers CallerBuffers::pointers() const {
  runtime::Buffers buffers;
  for (std::size_t i = 0; i < inputs_.size(); ++i) buffers.inputs.at(i) = inputs_[i].data();
  for (std::size_t i = 0; i < outputs_.size(); ++i) buffers.outputs.at(i) = outputs_[i].data();
  return buffers;
}

runtime::Buffers buffers_over(const runtime::Job& job, std::int64_t items, std::span<const std::byte> inputs,
                              Bytes& output) {
  const auto count = static_cast<std::size_t>(items);
  output.resize(std::reduce(job.output_bytes.begin(), job.output_bytes.end()) * count);
  runtime::Buffers buffers;
  for (std::size_t i = 0, at = 0; i < job.input_bytes.size(); at += job.input_bytes[i++] * count)
    buffers.inputs.at(i) = inputs.subspan(at, job.input_bytes[i] * count).data();
  for (std::size_t i = 0, at = 0; i < job.output_bytes.size(); at += job.output_bytes[i++] * count)
    buffers.outputs.at(i) = &output[at];
  for (const auto& [input, in_output] : job.in_place) {
    std::copy_n(buffers.inputs.at(input), job.input_bytes[input] * count, buffers.outputs.at(in_output));
    buffers.inputs.at(input) = buffers.outputs.at(in_output);
  }
  return buffers;
}

std::shared_ptr<std::byte> allocate_pageable(std::size_t bytes) {
  return {static_cast<std::byte*>(::operator new(bytes)),
          [](std::byte* memory) { ::operator delete(memory); }};
}

}  // namespace gtune
