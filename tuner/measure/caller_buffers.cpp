#include "tuner/measure/caller_buffers.hpp"

#include <algorithm>
#include <cstdlib>

#include "tuner/measure/verification.hpp"

namespace gtune {

CallerBuffers::CallerBuffers(const Signature& signature, std::int64_t items, const Allocator& allocate)
    : items_{items} {
  const auto take = [&](const BufferSpec& spec, std::size_t guard_bytes) {
    const std::size_t bytes = spec.bytes() * static_cast<std::size_t>(items);
    // A large output starts on a page of the card's, as the user's will: where it lies against the input
    // decides which memory banks they share.
    constexpr std::size_t kCardPageBytes = std::size_t{2} << 20U;
    const std::size_t lead_bytes =
        guard_bytes > 0 && bytes > kCardPageBytes / 2 ? kCardPageBytes : guard_bytes;
    return std::span{memory_.emplace_back(allocate(lead_bytes + bytes + guard_bytes)).get() + lead_bytes,
                     bytes};
  };
  for (const BufferSpec& spec : signature.inputs) {
    const bool is_in_place =
        std::ranges::count(signature.in_place, inputs_.size(), &runtime::InPlace::input) > 0;
    inputs_.push_back(is_in_place ? std::span<std::byte>{} : take(spec, 0));
  }
  for (const BufferSpec& spec : signature.outputs) outputs_.push_back(take(spec, kGuardBytes));
  for (const auto& [input, output] : signature.in_place) inputs_[input] = outputs_[output];
}

std::span<std::byte> CallerBuffers::with_guards(std::size_t output) const {
  return {outputs_[output].data() - kGuardBytes, outputs_[output].size() + 2 * kGuardBytes};
}

std::array<std::span<std::byte>, 2> CallerBuffers::guards(std::size_t output) const {
  return {with_guards(output).first(kGuardBytes), with_guards(output).last(kGuardBytes)};
}

runtime::Buffers CallerBuffers::pointers() const {
  runtime::Buffers buffers;
  for (std::size_t i = 0; i < inputs_.size(); ++i) buffers.inputs.at(i) = inputs_[i].data();
  for (std::size_t i = 0; i < outputs_.size(); ++i) buffers.outputs.at(i) = outputs_[i].data();
  return buffers;
}

runtime::Buffers buffers_over(const Signature& signature, std::int64_t items,
                              std::span<const std::byte> inputs, Bytes& output) {
  output.resize(signature.outputs.at(0).bytes() * static_cast<std::size_t>(items));
  runtime::Buffers buffers{{}, {output.data()}};
  for (std::size_t i = 0; i < signature.inputs.size(); ++i) {
    buffers.inputs.at(i) = inputs.data();
    inputs = inputs.subspan(signature.inputs[i].bytes() * static_cast<std::size_t>(items));
  }
  return buffers;
}

std::shared_ptr<std::byte> allocate_pageable(std::size_t bytes) {
  return {static_cast<std::byte*>(::operator new(bytes)),
          [](std::byte* memory) { ::operator delete(memory); }};
}

}  // namespace gtune
